// Deletes List nodes and their relationships.
LOAD FROM $rows
MATCH (n:List {id: id})
DETACH DELETE n
