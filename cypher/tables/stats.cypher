// How many of each kind of thing are stored.
MATCH (n:User) WHERE n.departed IS NULL WITH count(*) AS total RETURN 'users' AS kind, total
UNION ALL
MATCH (n:User) WHERE n.departed = true WITH count(*) AS total RETURN 'departed' AS kind, total
UNION ALL
MATCH (a:User)<<step("a", "POSTS", "b:Tweet")>> WITH count(*) AS total RETURN 'tweets' AS kind, total
UNION ALL
MATCH (:Tag) WITH count(*) AS total RETURN 'tags' AS kind, total
UNION ALL
MATCH (n:List) WHERE n.departed IS NULL WITH count(*) AS total RETURN 'lists' AS kind, total
UNION ALL
MATCH (a:User)<<step("a", "TAGGED", "b:Tag")>> WITH count(*) AS total RETURN 'user_tags' AS kind, total
UNION ALL
MATCH (a:User)<<step("a", "MEMBER_OF", "b:List")>> WITH count(*) AS total RETURN 'list_members' AS kind, total
UNION ALL
MATCH (:Forgotten) WITH count(*) AS total RETURN 'forgotten' AS kind, total
UNION ALL
MATCH (:GraphrecEvent) WITH count(*) AS total RETURN 'event_ids' AS kind, total
<% for table in RELATIONSHIPS.values() %>
UNION ALL
<% if table.told_apart_by %>
MATCH (a:User)-[:<<table.type>>]->(b:User)
<% else %>
MATCH (a:User)<<step("a", table.type, "b:User")>>
<% endif %>
WITH count(*) AS total RETURN '<<table.name>>' AS kind, total
<% endfor %>
<% if has_tag_lists %>
UNION ALL
MATCH (a:User) WITH sum(size(a.tags)) AS total RETURN 'user_tags' AS kind, total
<% endif %>
