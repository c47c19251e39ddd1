// Replaces the values of stored List nodes.
LOAD FROM $rows
MATCH (n:List {id: id})
SET n.name = name, n.description = description
