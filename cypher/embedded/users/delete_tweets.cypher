// Deletes the tweets that these users posted.
LOAD FROM $rows
MATCH (u:User {id: id})-[:POSTS]->(n:Tweet)
DETACH DELETE n
