// Parts tweets from their tags, listed or in the text.
UNWIND $rows AS row
MATCH (:Tweet {id: row.id})-[r:TAGS]->(:Tag)
DELETE r
