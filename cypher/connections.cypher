// Everyone a user is tied to, one list a kind. Never bounded: these are the exclusions.
MATCH (:User {id: $id})-[:FOLLOWS]->(o:User)
RETURN 'friends' AS kind, collect(o.id) AS ids
UNION ALL
MATCH (:User {id: $id})<-[:FOLLOWS]-(o:User)
RETURN 'followers' AS kind, collect(o.id) AS ids
UNION ALL
MATCH (:User {id: $id})-[:BLOCKS]->(o:User)
RETURN 'blocks' AS kind, collect(o.id) AS ids
UNION ALL
MATCH (:User {id: $id})<-[:BLOCKS]-(o:User)
RETURN 'blocked_by' AS kind, collect(o.id) AS ids
UNION ALL
MATCH (:User {id: $id})-[:MUTES]->(o:User)
RETURN 'mutes' AS kind, collect(o.id) AS ids
UNION ALL
MATCH (:User {id: $id})-[:DISMISSED]->(o:User)
RETURN 'dismissals' AS kind, collect(o.id) AS ids
UNION ALL
MATCH (:User {id: $id})-[r:UNFOLLOWED]->(o:User) WHERE NOT coalesce(r.at < $since, false)
RETURN 'unfollows' AS kind, collect(o.id) AS ids
