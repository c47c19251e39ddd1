// The rows whose second key column is one of these users: each with its table and its first key column.
UNWIND $ids AS wanted MATCH (b:User {id: wanted})<-[:FOLLOWS]-(a:User)
RETURN 'follows' AS kind, a.id AS a, b.id AS b
UNION ALL
UNWIND $ids AS wanted MATCH (b:User {id: wanted})<-[:INTERACTED]-(a:User)
RETURN 'interactions' AS kind, a.id AS a, b.id AS b
UNION ALL
UNWIND $ids AS wanted MATCH (b:User {id: wanted})<-[:SHOWN]-(a:User)
RETURN 'impressions' AS kind, a.id AS a, b.id AS b
UNION ALL
UNWIND $ids AS wanted MATCH (b:User {id: wanted})<-[:UNFOLLOWED]-(a:User)
RETURN 'unfollows' AS kind, a.id AS a, b.id AS b
UNION ALL
UNWIND $ids AS wanted MATCH (b:User {id: wanted})<-[:REQUESTED]-(a:User)
RETURN 'requests' AS kind, a.id AS a, b.id AS b
UNION ALL
UNWIND $ids AS wanted MATCH (b:User {id: wanted})<-[:SUGGESTED]-(a:User)
RETURN 'suggested' AS kind, a.id AS a, b.id AS b
UNION ALL
UNWIND $ids AS wanted MATCH (b:User {id: wanted})<-[:RECORDED]-(a:User)
RETURN 'records' AS kind, a.id AS a, b.id AS b
UNION ALL
UNWIND $ids AS wanted MATCH (b:User {id: wanted})<-[:BLOCKS]-(a:User)
RETURN 'blocks' AS kind, a.id AS a, b.id AS b
UNION ALL
UNWIND $ids AS wanted MATCH (b:User {id: wanted})<-[:MUTES]-(a:User)
RETURN 'mutes' AS kind, a.id AS a, b.id AS b
UNION ALL
UNWIND $ids AS wanted MATCH (b:User {id: wanted})<-[:DISMISSED]-(a:User)
RETURN 'dismissals' AS kind, a.id AS a, b.id AS b
UNION ALL
UNWIND $ids AS wanted MATCH (b:User {id: wanted})-[:MEMBER_OF]->(a:List)
RETURN 'list_members' AS kind, a.id AS a, b.id AS b
