// Parts tweets from their authors.
UNWIND $rows AS row
MATCH (:Tweet {id: row.id})<-[r:POSTS]-(:User)
DELETE r
