// The text and date of every tweet by these users.
<<unwind("$ids", "wanted", "u:User")>>
MATCH (u:User {id: wanted})-[:POSTS]->(t:Tweet)
RETURN t.id AS id, u.id AS author, t.text AS text, t.created_at AS created_at
