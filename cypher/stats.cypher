// How many of each kind of thing are stored.
MATCH (:User) WITH count(*) AS total RETURN 'users' AS kind, total
UNION ALL
MATCH (:User)-[:FOLLOWS]->(:User) WITH count(*) AS total RETURN 'follows' AS kind, total
UNION ALL
MATCH (:Tweet) WITH count(*) AS total RETURN 'tweets' AS kind, total
UNION ALL
MATCH (:Tag) WITH count(*) AS total RETURN 'tags' AS kind, total
UNION ALL
MATCH (:List) WITH count(*) AS total RETURN 'lists' AS kind, total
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
