// Adds those Term nodes that are missing.
UNWIND $rows AS row
MERGE (:Term {name: row.name})
