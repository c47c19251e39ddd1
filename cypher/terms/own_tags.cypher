// A user's own tags (declared, in the bio or in tweets), with counts.
// A tag can come twice: add the counts.
MATCH (:User {id: $id})-[r:TAGGED|BIO_TAGS]->(t:Tag)
RETURN t.name AS term, sum(coalesce(r.weight, 1.0)) AS n
UNION ALL
MATCH (:User {id: $id})-[:POSTS]->(:Tweet)-[:TAGS]->(t:Tag)
RETURN t.name AS term, sum(1.0) AS n
