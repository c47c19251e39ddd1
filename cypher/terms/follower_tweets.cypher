// The top tweet words of a user's first $bound followers, counts summed.
MATCH (u:User {id: $id})<-[:FOLLOWS]-(f:User)
WITH u, f ORDER BY f.id LIMIT $bound
WHERE NOT coalesce(f.private, false) AND NOT coalesce(f.suspended, false)
    AND NOT coalesce(f.hides_follows, false) AND NOT EXISTS { MATCH (u)-[:BLOCKS]-(f) }
MATCH (f)-[r:USES]->(t:Term)
RETURN t.name AS term, sum(r.count) AS n
