// Deletes the tweets that these users posted.
UNWIND $rows AS row
MATCH (:User {id: row.id})-[:POSTS]->(n:Tweet)
DETACH DELETE n
