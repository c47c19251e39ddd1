// Deletes List nodes and their relationships.
UNWIND $rows AS row
MATCH (n:List {id: row.id})
DETACH DELETE n
