// Deletes User nodes and their relationships.
UNWIND $rows AS row
MATCH (n:User {id: row.id})
DETACH DELETE n
