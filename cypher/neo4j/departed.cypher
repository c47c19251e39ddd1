// name: create
// Adds the bare nodes that hold what outlives a removed account.
UNWIND $rows AS row
MERGE (n:User {id: row.id}) ON CREATE SET n.graphrec = true, n.departed = true;

// name: prune
// Deletes the removed accounts that graphrec made and that nothing hangs on.
MATCH (n:User {departed: true})
WHERE n.graphrec AND size(labels(n)) = 1 AND NOT EXISTS { MATCH (n)--() }
    AND all(key IN keys(n) WHERE key IN ['id', 'departed'] OR key STARTS WITH 'graphrec')
DELETE n;
