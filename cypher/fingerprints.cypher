// Sums that change when the posts of an account in $ids do.
<<unwind("$ids", "wanted", "u:User")>>
MATCH (u:User {id: wanted})-[:POSTS]->(t:Tweet)
RETURN u.id AS id, 1 AS kind, count(*) AS n, sum(size(t.text)) AS length, max(t.created_at) AS newest
