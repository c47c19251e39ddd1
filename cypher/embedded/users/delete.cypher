// Deletes User nodes and their relationships.
LOAD FROM $rows
MATCH (n:User {id: id})
DETACH DELETE n
