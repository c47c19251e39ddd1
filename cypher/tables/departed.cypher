// Those of these removed accounts whose blocks, mutes, dismissals or history are kept.
UNWIND $ids AS wanted
MATCH (u:User {id: wanted})-[:BLOCKS|MUTES|DISMISSED|HISTORY]-(:User)
WHERE u.departed = true
RETURN DISTINCT u.id AS id
