// The lists that lend their terms to these users.
// A list lends nothing if its owner is private or suspended, or has a block with the member.
<<unwind("$ids", "wanted", "u:User")>>
MATCH (u:User {id: wanted})-[:MEMBER_OF]->(l:List)
WHERE NOT EXISTS { MATCH (l)<-[:OWNS]-(o:User) WHERE o.private OR o.suspended }
    AND NOT EXISTS { MATCH (l)<-[:OWNS]-(:User)-[:BLOCKS]-(u) }
RETURN DISTINCT l.id AS list, u.id AS user
