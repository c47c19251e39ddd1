// Those of these removed accounts whose exclusions or history are kept.
<<unwind("$ids", "wanted", "u:User")>>
MATCH (u:User {id: wanted})-[:<<types(LASTING)>>|HISTORY]-(:User)
WHERE u.departed = true
RETURN DISTINCT u.id AS id
