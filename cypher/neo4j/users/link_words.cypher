// Joins users to the top words of their tweets.
UNWIND $rows AS row
MATCH (n:User {id: row.id})
UNWIND row.words AS item
MATCH (t:Term {name: item.name})
CREATE (n)-[:USES {count: item.count}]->(t)
