// Parts lists from their owners.
LOAD FROM $rows
MATCH (n:List {id: id})<-[r:OWNS]-(u:User)
DELETE r
