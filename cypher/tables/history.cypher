// The `history` rows of these users.
UNWIND $ids AS wanted
MATCH (a:User {id: wanted})-[r:HISTORY]->(b:User)
RETURN a.id AS user, b.id AS target, r.kind AS kind, r.at AS at, r.holds AS holds, r.loaded AS loaded,
    r.key AS key, r.since AS since, r.number AS number
