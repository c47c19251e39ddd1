// The tags (declared, in the bio or in tweets) of each of these users, with counts. A tag can come twice:
// add the counts.
UNWIND $ids AS wanted
MATCH (u:User {id: wanted})-[r:TAGGED|BIO_TAGS]->(t:Tag)
WITH u.id AS id, t.name AS term, sum(coalesce(r.weight, 1.0)) AS n
RETURN id, collect(term) AS terms, collect(n) AS counts
UNION ALL
UNWIND $ids AS wanted
MATCH (u:User {id: wanted})-[:POSTS]->(:Tweet)-[:TAGS]->(t:Tag)
WITH u.id AS id, t.name AS term, sum(1.0) AS n
RETURN id, collect(term) AS terms, collect(n) AS counts
