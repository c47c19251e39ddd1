// The key of every `users` row.
MATCH (n:User)
RETURN n.id AS id
