// Adds `list_members` rows that are known to be new.
UNWIND $rows AS row
MATCH (u:User {id: row.user})
MATCH (l:List {id: row.list})
CREATE (u)-[:MEMBER_OF]->(l)
