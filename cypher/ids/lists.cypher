// The key of every `lists` row.
MATCH (n:List)
RETURN n.id AS id
