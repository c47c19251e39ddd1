// Parts lists from their tags.
UNWIND $rows AS row
MATCH (:List {id: row.id})-[r:TAGGED]->(:Tag)
DELETE r
