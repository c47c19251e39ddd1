// Deletes the Term nodes that nothing points to.
MATCH (t:Term)
WHERE NOT EXISTS { MATCH (t)<-[:USES]-(:User) }
    AND NOT EXISTS { MATCH (t)<-[:LENDS]-(:List) }
DELETE t
