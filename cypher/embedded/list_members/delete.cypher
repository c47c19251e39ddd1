// Deletes `list_members` rows.
LOAD FROM $rows
MATCH (u:User {id: user})-[r:MEMBER_OF]->(l:List {id: list})
DELETE r
