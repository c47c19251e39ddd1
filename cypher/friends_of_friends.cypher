// The first $limit accounts that a user's friends follow and the user does not, by how many friends follow
// each. Only the first $bound friends count, and none in $skip: the blocked, and those who follow too many.
MATCH (u:User {id: $id})-[:FOLLOWS]->(f:User)
WITH u, f ORDER BY f.id LIMIT $bound
WHERE NOT f.id IN $skip AND NOT coalesce(f.private, false) AND NOT coalesce(f.suspended, false)
    AND NOT coalesce(f.hides_follows, false)
MATCH (f)-[:FOLLOWS]->(c:User)
WHERE c.id <> u.id AND NOT EXISTS { MATCH (u)-[:FOLLOWS]->(c) }
RETURN c.id AS id, count(*) AS n ORDER BY n DESC, id LIMIT $limit
