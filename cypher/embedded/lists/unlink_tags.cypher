// Parts lists from their tags.
LOAD FROM $rows
MATCH (n:List {id: id})-[r:TAGGED]->(t:Tag)
DELETE r
