// Parts users from the hashtags of their bios.
UNWIND $rows AS row
MATCH (:User {id: row.id})-[r:BIO_TAGS]->(:Tag)
DELETE r
