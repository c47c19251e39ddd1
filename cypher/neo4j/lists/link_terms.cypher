// Joins lists to the terms they lend their members.
UNWIND $rows AS row
MATCH (n:List {id: row.id})
UNWIND row.terms AS item
MATCH (t:Term {name: item})
CREATE (n)-[:LENDS]->(t)
