// Sums that change when an account's posts, tags, bio or lists do: all that its terms are derived from.
<<unwind("$ids", "wanted", "u:User")>>
MATCH (u:User {id: wanted})-[:POSTS]->(t:Tweet)
RETURN u.id AS id, 1 AS kind, count(*) AS n, sum(size(t.text)) AS length, max(t.created_at) AS newest
UNION ALL
<<unwind("$ids", "wanted", "u:User")>>
MATCH (u:User {id: wanted})-[:POSTS]->(:Tweet)-[:TAGS]->(t:Tag)
RETURN u.id AS id, 2 AS kind, count(*) AS n, sum(size(t.name)) AS length, null AS newest
UNION ALL
<<unwind("$ids", "wanted", "u:User")>>
MATCH (u:User {id: wanted})-[:TAGGED]->(t:Tag)
RETURN u.id AS id, 3 AS kind, count(*) AS n, sum(size(t.name)) AS length, null AS newest
UNION ALL
<<unwind("$ids", "wanted", "u:User")>>
MATCH (u:User {id: wanted})
WHERE u.bio IS NOT NULL
RETURN u.id AS id, 4 AS kind, 1 AS n, size(u.bio) AS length, null AS newest
UNION ALL
<<unwind("$ids", "wanted", "u:User")>>
MATCH (u:User {id: wanted})-[:MEMBER_OF]->(l:List)
WHERE NOT EXISTS { MATCH (l)<-[:OWNS]-(o:User) WHERE o.private OR o.suspended }
    AND NOT EXISTS { MATCH (l)<-[:OWNS]-(:User)-[:BLOCKS]-(u) }
OPTIONAL MATCH (l)-[:TAGGED]->(t:Tag)
RETURN u.id AS id, 5 AS kind, count(*) AS n,
    sum(size(coalesce(l.name, '') + coalesce(l.description, '') + coalesce(t.name, ''))) AS length, null AS newest
<% for holder in ["", "-[:POSTS]->(x:Tweet)", "-[:MEMBER_OF]->(x:List)"] if has_tag_lists %>
UNION ALL
<<unwind("$ids", "wanted", "u:User")>>
MATCH (u:User {id: wanted})<<holder>>
UNWIND <<"x" if holder else "u">>.tags AS tag
RETURN u.id AS id, <<5 + loop.index>> AS kind, count(*) AS n, sum(size(tag)) AS length, null AS newest
<% endfor %>
