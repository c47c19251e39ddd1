// Whom each of these users follows: a list for each date, and one for the follows that have none.
<<unwind("$ids", "wanted", "u:User")>>
MATCH (u:User {id: wanted})-[r:FOLLOWS]->(f:User)
RETURN u.id AS id, r.since AS since, collect(f.id) AS friends
