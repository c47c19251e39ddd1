// Replaces the values of stored List nodes.
UNWIND $rows AS row
MATCH (n:List {id: row.id})
SET n.name = row.name, n.description = row.description
