// Joins tweets to their authors.
UNWIND $rows AS row
MATCH (n:Tweet {id: row.id})
MATCH (u:User {id: row.author})
CREATE (u)-[:POSTS]->(n)
