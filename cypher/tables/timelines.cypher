// Every tweet by these users, with the tags that were listed beside its text.
<<unwind("$ids", "wanted", "u:User")>>
MATCH (u:User {id: wanted})-[:POSTS]->(t:Tweet)
OPTIONAL MATCH (t)-[r:TAGS]->(tag:Tag) WHERE coalesce(r.listed, true)
RETURN t.id AS id, u.id AS author, t.text AS text, t.created_at AS created_at, t.language AS language,
    collect(tag.name)<% if has_tag_lists %> + head(collect(t.tags))<% endif %> AS tags
