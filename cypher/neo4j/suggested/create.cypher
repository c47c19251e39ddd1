// Adds `suggested` rows that are known to be new.
UNWIND $rows AS row
MATCH (a:User {id: row.user})
MATCH (b:User {id: row.suggestion})
CREATE (a)-[:SUGGESTED {rank: row.rank, score: row.score, reason: row.reason, via: row.via}]->(b)
