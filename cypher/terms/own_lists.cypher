// A user's own list terms, with counts.
MATCH (:User {id: $id})-[:MEMBER_OF]->(:List)-[:LENDS]->(t:Term)
RETURN t.name AS term, sum(1.0) AS n
