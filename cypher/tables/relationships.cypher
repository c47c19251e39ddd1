// The `<<table.name>>` rows of these users.
<<unwind("$ids", "wanted", "a:User")>>
MATCH (a:User {id: wanted})-[r:<<table.type>>]->(b:User)
RETURN a.id AS <<table.key[0]>>, b.id AS <<table.key[1]>>, <<each(table.properties, "r.# AS #")>>
