// Adds `blocks` rows that are known to be new.
UNWIND $rows AS row
MATCH (a:User {id: row.user})
MATCH (b:User {id: row.target})
CREATE (a)-[:BLOCKS {at: row.at}]->(b)
