// The `mutes` rows of these users.
UNWIND $ids AS wanted
MATCH (a:User {id: wanted})-[r:MUTES]->(b:User)
RETURN a.id AS user, b.id AS target, r.at AS at
