// Deletes Tweet nodes and their relationships.
LOAD FROM $rows
MATCH (n:Tweet {id: id})
DETACH DELETE n
