// The rows whose second key column is one of these users: each with its table and its first key column.
<<unwind("$ids", "wanted", "b:User")>>
MATCH (b:User {id: wanted})-[:MEMBER_OF]->(a:List)
RETURN 'list_members' AS kind, a.id AS a, b.id AS b
<% for name in CASCADING + LASTING %>
UNION ALL
<<unwind("$ids", "wanted", "b:User")>>
MATCH (b:User {id: wanted})<-[:<<TABLES[name].type>>]-(a:User)
RETURN '<<name>>' AS kind, a.id AS a, b.id AS b
<% endfor %>
