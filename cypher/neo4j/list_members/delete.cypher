// Deletes `list_members` rows.
UNWIND $rows AS row
MATCH (:User {id: row.user})-[r:MEMBER_OF]->(:List {id: row.list})
DELETE r
