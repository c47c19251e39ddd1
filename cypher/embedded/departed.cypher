// name: create
// Adds the bare nodes that hold what outlives a removed account.
LOAD FROM $rows
MERGE (n:User {id: id}) ON CREATE SET n.departed = true;

// name: prune
// Deletes the removed accounts that nothing hangs on.
MATCH (n:User)
WHERE n.departed AND NOT EXISTS { MATCH (n)-[:<<types(LASTING)>>|HISTORY]-(:User) }
DETACH DELETE n;
