// Adds `mutes` rows that are known to be new.
UNWIND $rows AS row
MATCH (a:User {id: row.user})
MATCH (b:User {id: row.target})
CREATE (a)-[:MUTES {at: row.at}]->(b)
