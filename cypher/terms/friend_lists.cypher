// The list terms of a user's first $bound friends, counts summed.
// A list lends nothing if its owner is private or suspended, or has a block with the member.
MATCH (u:User {id: $id})-[:FOLLOWS]->(f:User)
WITH u, f ORDER BY f.id LIMIT $bound
WHERE NOT coalesce(f.private, false) AND NOT coalesce(f.suspended, false)
    AND NOT EXISTS { MATCH (u)-[:BLOCKS]-(f) }
MATCH (f)-[:MEMBER_OF]->(l:List)-[:LENDS]->(t:Term)
WHERE NOT EXISTS { MATCH (l)<-[:OWNS]-(o:User) WHERE o.private OR o.suspended }
    AND NOT EXISTS { MATCH (l)<-[:OWNS]-(:User)-[:BLOCKS]-(f) }
RETURN t.name AS term, sum(1.0) AS n
