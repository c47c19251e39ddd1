// Replaces the values of stored `suggested` rows.
UNWIND $rows AS row
MATCH (a:User {id: row.user})-[r:SUGGESTED]->(b:User {id: row.suggestion})
SET r.rank = row.rank, r.score = row.score, r.reason = row.reason, r.via = row.via
