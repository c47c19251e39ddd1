// The `user_tags` rows of these users.
<<unwind("$ids", "wanted", "a:User")>>
MATCH (a:User {id: wanted})-[r:TAGGED]->(b:Tag)
RETURN a.id AS user, b.name AS tag, r.weight AS weight
<% if has_tag_lists %>
UNION ALL
<<unwind("$ids", "wanted", "a:User")>>
MATCH (a:User {id: wanted})
UNWIND a.tags AS tag
RETURN a.id AS user, tag, null AS weight
<% endif %>
