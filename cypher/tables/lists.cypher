// The `lists` rows with these ids.
<<unwind("$ids", "wanted", "l:List")>>
MATCH (l:List {id: wanted})
WHERE l.departed IS NULL
OPTIONAL MATCH (l)<-[:OWNS]-(u:User)
OPTIONAL MATCH (l)-[:TAGGED]->(tag:Tag)
RETURN l.id AS id, l.name AS name, l.description AS description, u.id AS owner, collect(tag.name)<% if has_tag_lists %> + head(collect(l.tags))<% endif %> AS tags
