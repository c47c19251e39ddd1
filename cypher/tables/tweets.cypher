// The `tweets` rows with these ids. `tags` leaves out those that stand only in the text.
<<unwind("$ids", "wanted", "t:Tweet")>>
MATCH (t:Tweet {id: wanted})<-[:POSTS]-(u:User)
OPTIONAL MATCH (t)-[r:TAGS]->(tag:Tag) WHERE coalesce(r.listed, true)
RETURN t.id AS id, u.id AS author, t.text AS text, t.created_at AS created_at, t.language AS language,
    collect(tag.name)<% if has_tag_lists %> + head(collect(t.tags))<% endif %> AS tags
