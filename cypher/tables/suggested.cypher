// The `suggested` rows of these users.
UNWIND $ids AS wanted
MATCH (a:User {id: wanted})-[r:SUGGESTED]->(b:User)
RETURN a.id AS user, b.id AS suggestion, r.rank AS rank, r.score AS score, r.reason AS reason,
    r.via AS via
