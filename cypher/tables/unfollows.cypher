// The `unfollows` rows of these users.
UNWIND $ids AS wanted
MATCH (a:User {id: wanted})-[r:UNFOLLOWED]->(b:User)
RETURN a.id AS user, b.id AS target, r.at AS at
