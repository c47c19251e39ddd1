// How many of each kind of thing are stored.
MATCH (n:User) WHERE n.departed IS NULL WITH count(*) AS total RETURN 'users' AS kind, total
UNION ALL
MATCH (:User)-[:FOLLOWS]->(:User) WITH count(*) AS total RETURN 'follows' AS kind, total
UNION ALL
MATCH (:User)-[:POSTS]->(:Tweet) WITH count(*) AS total RETURN 'tweets' AS kind, total
UNION ALL
MATCH (:Tag) WITH count(*) AS total RETURN 'tags' AS kind, total
UNION ALL
MATCH (n:List) WHERE n.departed IS NULL WITH count(*) AS total RETURN 'lists' AS kind, total
UNION ALL
MATCH (:User)-[:TAGGED]->(:Tag) WITH count(*) AS total RETURN 'user_tags' AS kind, total
UNION ALL
MATCH (:User)-[:MEMBER_OF]->(:List) WITH count(*) AS total RETURN 'list_members' AS kind, total
UNION ALL
MATCH (:User)-[:BLOCKS]->(:User) WITH count(*) AS total RETURN 'blocks' AS kind, total
UNION ALL
MATCH (:User)-[:MUTES]->(:User) WITH count(*) AS total RETURN 'mutes' AS kind, total
UNION ALL
MATCH (:User)-[:DISMISSED]->(:User) WITH count(*) AS total RETURN 'dismissals' AS kind, total
UNION ALL
MATCH (:User)-[:UNFOLLOWED]->(:User) WITH count(*) AS total RETURN 'unfollows' AS kind, total
UNION ALL
MATCH (:User)-[:SUGGESTED]->(:User) WITH count(*) AS total RETURN 'suggested' AS kind, total
UNION ALL
MATCH (:Forgotten) WITH count(*) AS total RETURN 'forgotten' AS kind, total
UNION ALL
MATCH (:User)-[:INTERACTED]->(:User) WITH count(*) AS total RETURN 'interactions' AS kind, total
UNION ALL
MATCH (:User)-[:SHOWN]->(:User) WITH count(*) AS total RETURN 'impressions' AS kind, total
UNION ALL
MATCH (:User)-[:RECORDED]->(:User) WITH count(*) AS total RETURN 'records' AS kind, total
UNION ALL
MATCH (n:User) WHERE n.departed = true WITH count(*) AS total RETURN 'departed' AS kind, total
UNION ALL
MATCH (:GraphrecEvent) WITH count(*) AS total RETURN 'event_ids' AS kind, total
UNION ALL
MATCH (:User)-[:REQUESTED]->(:User) WITH count(*) AS total RETURN 'requests' AS kind, total
UNION ALL
MATCH (:User)-[:HISTORY]->(:User) WITH count(*) AS total RETURN 'history' AS kind, total
