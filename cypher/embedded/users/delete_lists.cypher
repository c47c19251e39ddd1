// Deletes the lists that these users own.
LOAD FROM $rows
MATCH (u:User {id: id})-[:OWNS]->(n:List)
DETACH DELETE n
