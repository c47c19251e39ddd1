// A user's own list terms, with counts.
// A list lends nothing if its owner is private or suspended, or has a block with the member.
MATCH (u:User {id: $id})-[:MEMBER_OF]->(l:List)-[:LENDS]->(t:Term)
WHERE NOT EXISTS { MATCH (l)<-[:OWNS]-(o:User) WHERE o.private OR o.suspended }
    AND NOT EXISTS { MATCH (l)<-[:OWNS]-(:User)-[:BLOCKS]-(u) }
RETURN t.name AS term, sum(1.0) AS n
