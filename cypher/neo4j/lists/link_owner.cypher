// Joins lists to their owners.
UNWIND $rows AS row
MATCH (n:List {id: row.id})
MATCH (u:User {id: row.owner})
CREATE (u)-[:OWNS]->(n)
