// The first $limit accounts that a user's friends follow and the user does not, by how many friends follow
// each. Only the first $bound friends count, and none who follows more than $bound.
MATCH (u:User {id: $id})-[:FOLLOWS]->(f:User)
WITH u, f ORDER BY f.id LIMIT $bound
WHERE NOT coalesce(f.private, false) AND NOT coalesce(f.suspended, false)
    AND NOT coalesce(f.hides_follows, false) AND NOT EXISTS { MATCH (u)-[:BLOCKS]-(f) }
    AND COUNT { MATCH (f)-[:FOLLOWS]->(:User) } <= $bound
MATCH (f)-[:FOLLOWS]->(c:User)
WHERE c.id <> u.id AND NOT EXISTS { MATCH (u)-[:FOLLOWS]->(c) }
RETURN c.id AS id, count(*) AS n ORDER BY n DESC, id LIMIT $limit
