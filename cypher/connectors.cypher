// For each of the accounts in $ids, the user's friends who follow it openly.
MATCH (:User {id: $id})-[:FOLLOWS]->(f:User)-[:FOLLOWS]->(c:User)
WHERE c.id IN $ids AND NOT coalesce(f.private, false) AND NOT coalesce(f.suspended, false)
    AND NOT coalesce(f.hides_follows, false)
RETURN c.id AS id, f.id AS connector
