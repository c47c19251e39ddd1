// A user's own top tweet words, with counts.
MATCH (:User {id: $id})-[r:USES]->(t:Term)
RETURN t.name AS term, sum(r.count) AS n
