// The key of every `forgotten` row.
MATCH (n:Forgotten)
RETURN n.hash AS id
