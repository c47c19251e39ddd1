// Deletes the lists that these users own.
UNWIND $rows AS row
MATCH (:User {id: row.id})-[:OWNS]->(n:List)
DETACH DELETE n
