// The accounts that a typed name may mean: by id, as typed, as stored or without its @, and by handle in any letter case.
UNWIND [$typed, $stored, $bare] AS id
MATCH (u:User {id: id}) WHERE u.departed IS NULL
RETURN id, u.handle AS handle, false AS by_handle
UNION ALL
MATCH (h:GraphrecHandle {name: $folded})
OPTIONAL MATCH (u:User)-[:KNOWN_AS]->(h)
RETURN u.id AS id, u.handle AS handle, true AS by_handle
