// The list terms of each of these users, with counts.
UNWIND $ids AS wanted
MATCH (u:User {id: wanted})-[:MEMBER_OF]->(:List)-[:LENDS]->(t:Term)
WITH u.id AS id, t.name AS term, sum(1.0) AS n
RETURN id, collect(term) AS terms, collect(n) AS counts
