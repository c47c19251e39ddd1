// Joins lists to their tags.
UNWIND $rows AS row
MATCH (n:List {id: row.id})
UNWIND row.tags AS item
MATCH (t:Tag {name: item})
CREATE (n)-[:TAGGED]->(t)
