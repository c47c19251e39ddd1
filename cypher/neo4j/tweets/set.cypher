// Replaces the values of stored Tweet nodes.
UNWIND $rows AS row
MATCH (n:Tweet {id: row.id})
SET n.text = row.text, n.created_at = row.created_at, n.language = row.language
