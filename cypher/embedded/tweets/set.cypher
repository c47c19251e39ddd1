// Replaces the values of stored Tweet nodes.
LOAD FROM $rows
MATCH (n:Tweet {id: id})
SET n.text = text, n.created_at = created_at, n.language = language
