// The `user_tags` rows of these users.
<<unwind("$ids", "wanted", "a:User")>>
MATCH (a:User {id: wanted})-[r:TAGGED]->(b:Tag)
RETURN a.id AS user, b.name AS tag, r.weight AS weight
