// Parts tweets from their tags, listed or in the text.
LOAD FROM $rows
MATCH (n:Tweet {id: id})-[r:TAGS]->(t:Tag)
DELETE r
