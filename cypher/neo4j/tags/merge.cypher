// Adds those Tag nodes that are missing.
UNWIND $rows AS row
MERGE (:Tag {name: row.name})
