// The tags (declared, in the bio or in tweets) of a user's first $bound followers, counts summed. A tag can
// come twice: add the counts.
MATCH (u:User {id: $id})<-[:FOLLOWS]-(f:User)
WITH u, f ORDER BY f.id LIMIT $bound
WHERE NOT coalesce(f.private, false) AND NOT coalesce(f.suspended, false)
    AND NOT coalesce(f.hides_follows, false) AND NOT EXISTS { MATCH (u)-[:BLOCKS]-(f) }
MATCH (f)-[r:TAGGED|BIO_TAGS]->(t:Tag)
RETURN t.name AS term, sum(coalesce(r.weight, 1.0)) AS n
UNION ALL
MATCH (u:User {id: $id})<-[:FOLLOWS]-(f:User)
WITH u, f ORDER BY f.id LIMIT $bound
WHERE NOT coalesce(f.private, false) AND NOT coalesce(f.suspended, false)
    AND NOT coalesce(f.hides_follows, false) AND NOT EXISTS { MATCH (u)-[:BLOCKS]-(f) }
MATCH (f)-[:POSTS]->(:Tweet)-[:TAGS]->(t:Tag)
RETURN t.name AS term, sum(1.0) AS n
