// The `suggested` rows of these accounts, and those whose reason names them, which go to their followers.
<<unwind("$ids", "wanted", "b:User")>>
MATCH (b:User {id: wanted})<-[r:SUGGESTED]-(a:User)
RETURN a.id AS user, b.id AS suggestion, r.via AS via
UNION ALL
<<unwind("$ids", "wanted", "n:User")>>
MATCH (n:User {id: wanted})<-[:FOLLOWS]-(a:User)-[r:SUGGESTED]->(b:User)
WHERE n.id IN r.via
RETURN a.id AS user, b.id AS suggestion, r.via AS via
