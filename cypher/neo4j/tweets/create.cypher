// Adds Tweet nodes that are known to be new.
UNWIND $rows AS row
CREATE (:Tweet {id: row.id, text: row.text, created_at: row.created_at, language: row.language})
