// Parts users from the top words of their tweets.
UNWIND $rows AS row
MATCH (:User {id: row.id})-[r:USES]->(:Term)
DELETE r
