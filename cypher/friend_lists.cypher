// Whom each of these users follows.
UNWIND $ids AS wanted
MATCH (u:User {id: wanted})-[:FOLLOWS]->(f:User)
RETURN u.id AS id, collect(f.id) AS friends
