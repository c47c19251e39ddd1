// Adds `user_tags` rows that are known to be new.
UNWIND $rows AS row
MATCH (a:User {id: row.user})
MATCH (b:Tag {name: row.tag})
CREATE (a)-[:TAGGED {weight: row.weight}]->(b)
