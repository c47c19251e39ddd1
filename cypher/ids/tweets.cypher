// The key of every `tweets` row.
MATCH (n:Tweet)
RETURN n.id AS id
