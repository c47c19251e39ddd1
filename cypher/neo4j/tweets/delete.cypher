// Deletes Tweet nodes and their relationships.
UNWIND $rows AS row
MATCH (n:Tweet {id: row.id})
DETACH DELETE n
