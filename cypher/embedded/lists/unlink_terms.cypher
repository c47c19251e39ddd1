// Parts lists from the terms they lend their members.
LOAD FROM $rows
MATCH (n:List {id: id})-[r:LENDS]->(t:Term)
DELETE r
