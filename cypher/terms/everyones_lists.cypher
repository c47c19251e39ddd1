// The list terms of every user who has any, with counts.
MATCH (u:User)-[:MEMBER_OF]->(:List)-[:LENDS]->(t:Term)
WITH u.id AS id, t.name AS term, sum(1.0) AS n
RETURN id, collect(term) AS terms, collect(n) AS counts
