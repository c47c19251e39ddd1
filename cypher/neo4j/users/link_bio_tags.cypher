// Joins users to the hashtags of their bios.
UNWIND $rows AS row
MATCH (n:User {id: row.id})
UNWIND row.bio_tags AS item
MATCH (t:Tag {name: item})
CREATE (n)-[:BIO_TAGS]->(t)
