// Parts users from the hashtags of their bios.
LOAD FROM $rows
MATCH (n:User {id: id})-[r:BIO_TAGS]->(t:Tag)
DELETE r
