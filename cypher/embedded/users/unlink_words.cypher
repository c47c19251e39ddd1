// Parts users from the top words of their tweets.
LOAD FROM $rows
MATCH (n:User {id: id})-[r:USES]->(t:Term)
DELETE r
