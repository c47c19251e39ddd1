// Parts tweets from their authors.
LOAD FROM $rows
MATCH (n:Tweet {id: id})<-[r:POSTS]-(u:User)
DELETE r
