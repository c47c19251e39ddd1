// Joins tweets to their tags, listed or in the text.
UNWIND $rows AS row
MATCH (n:Tweet {id: row.id})
UNWIND row.all_tags AS item
MATCH (t:Tag {name: item.name})
CREATE (n)-[:TAGS {listed: item.listed}]->(t)
