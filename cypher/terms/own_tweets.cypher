// The top tweet words of each of these users, with counts.
UNWIND $ids AS wanted
MATCH (u:User {id: wanted})-[r:USES]->(t:Term)
WITH u.id AS id, t.name AS term, sum(r.count) AS n
RETURN id, collect(term) AS terms, collect(n) AS counts
