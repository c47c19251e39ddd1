// The accounts with which each of these users has history, a block, a request or an unfollow.
<<unwind("$ids", "wanted", "a:User")>>
MATCH (a:User {id: wanted})-[:HISTORY|BLOCKS|REQUESTED|UNFOLLOWED]->(b:User)
RETURN DISTINCT a.id AS user, b.id AS target
