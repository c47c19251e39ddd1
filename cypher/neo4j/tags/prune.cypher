// Deletes the Tag nodes that nothing points to.
MATCH (t:Tag)
WHERE NOT EXISTS { MATCH (t)--() }
DELETE t
