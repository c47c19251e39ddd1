// The list terms of a user's first $bound friends, counts summed.
MATCH (u:User {id: $id})-[:FOLLOWS]->(f:User)
WITH u, f ORDER BY f.id LIMIT $bound
WHERE NOT coalesce(f.private, false) AND NOT coalesce(f.suspended, false)
    AND NOT EXISTS { MATCH (u)-[:BLOCKS]-(f) }
MATCH (f)-[:MEMBER_OF]->(:List)-[:LENDS]->(t:Term)
RETURN t.name AS term, sum(1.0) AS n
