// For each of the accounts in $ids, the user's friends who follow it: those that friends_of_friends counts.
MATCH (u:User {id: $id})-[:FOLLOWS]->(f:User)
WITH u, f ORDER BY f.id LIMIT $bound
WHERE NOT coalesce(f.private, false) AND NOT coalesce(f.suspended, false)
    AND NOT coalesce(f.hides_follows, false) AND NOT EXISTS { MATCH (u)-[:BLOCKS]-(f) }
    AND COUNT { MATCH (f)-[:FOLLOWS]->(:User) } <= $bound
MATCH (f)-[:FOLLOWS]->(c:User)
WHERE c.id IN $ids
RETURN c.id AS id, f.id AS connector
