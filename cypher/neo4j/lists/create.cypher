// Adds List nodes that are known to be new.
UNWIND $rows AS row
CREATE (:List {id: row.id, name: row.name, description: row.description})
