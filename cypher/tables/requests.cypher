// The `requests` rows of these users.
UNWIND $ids AS wanted
MATCH (a:User {id: wanted})-[r:REQUESTED]->(b:User)
RETURN a.id AS user, b.id AS target, r.at AS at
