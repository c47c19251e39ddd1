// Deletes the Term nodes that nothing points to.
MATCH (t:Term)
WHERE NOT EXISTS { MATCH (t)--() }
DELETE t
