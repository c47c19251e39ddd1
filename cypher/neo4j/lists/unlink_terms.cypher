// Parts lists from the terms they lend their members.
UNWIND $rows AS row
MATCH (:List {id: row.id})-[r:LENDS]->(:Term)
DELETE r
