// Parts lists from their owners.
UNWIND $rows AS row
MATCH (:List {id: row.id})<-[r:OWNS]-(:User)
DELETE r
