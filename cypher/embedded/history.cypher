// name: create
// Adds `history` rows. A pair may have many.
COPY HISTORY FROM $rows;

// name: delete
// Deletes `history` rows. A row is changed by deleting and adding it.
LOAD FROM $rows
MATCH (a:User {id: user})-[r:HISTORY]->(b:User {id: target})
WHERE r.kind = kind AND r.holds = holds AND r.loaded = loaded
    AND (r.at = at OR (r.at IS NULL AND at IS NULL))
    AND (r.key = key OR (r.key IS NULL AND key IS NULL))
DELETE r;
