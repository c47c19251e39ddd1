// name: fingerprints
// As fingerprints.cypher, for all else that graphrec derives terms from: tags, bios and lists.
UNWIND $ids AS wanted
MATCH (u:User {id: wanted})-[:POSTS]->(:Tweet)-[:TAGS]->(t:Tag)
RETURN u.id AS id, 2 AS kind, count(*) AS n, sum(size(t.name)) AS length, null AS newest
UNION ALL
UNWIND $ids AS wanted
MATCH (u:User {id: wanted})-[:TAGGED]->(t:Tag)
RETURN u.id AS id, 3 AS kind, count(*) AS n, sum(size(t.name)) AS length, null AS newest
UNION ALL
UNWIND $ids AS wanted
MATCH (u:User {id: wanted})
WHERE u.bio IS NOT NULL
RETURN u.id AS id, 4 AS kind, 1 AS n, size(u.bio) AS length, null AS newest
UNION ALL
UNWIND $ids AS wanted
MATCH (u:User {id: wanted})-[:MEMBER_OF]->(l:List)
WHERE NOT EXISTS { MATCH (l)<-[:OWNS]-(o:User) WHERE o.private OR o.suspended }
    AND NOT EXISTS { MATCH (l)<-[:OWNS]-(:User)-[:BLOCKS]-(u) }
OPTIONAL MATCH (l)-[:TAGGED]->(t:Tag)
RETURN u.id AS id, 5 AS kind, count(*) AS n,
    sum(size(coalesce(l.name, '') + coalesce(l.description, '') + coalesce(t.name, ''))) AS length, null AS newest;

// name: lists
// The lists that lend their terms to these users.
// A list lends nothing if its owner is private or suspended, or has a block with the member.
UNWIND $ids AS wanted
MATCH (u:User {id: wanted})-[:MEMBER_OF]->(l:List)
WHERE NOT EXISTS { MATCH (l)<-[:OWNS]-(o:User) WHERE o.private OR o.suspended }
    AND NOT EXISTS { MATCH (l)<-[:OWNS]-(:User)-[:BLOCKS]-(u) }
RETURN DISTINCT l.id AS list, u.id AS user;
