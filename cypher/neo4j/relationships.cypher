// name: create
// Adds `<<table.name>>` rows that are known to be new.
UNWIND $rows AS row
MATCH (a:User {id: row.<<table.key[0]>>})
MATCH (b:User {id: row.<<table.key[1]>>})
CREATE (a)-[:<<table.type>> {<<each(table.properties, "#: row.#")>>}]->(b);

// name: set
// Replaces the values of stored `<<table.name>>` rows, where a pair has at most one.
UNWIND $rows AS row
MATCH (a:User {id: row.<<table.key[0]>>})-[r:<<table.type>>]->(b:User {id: row.<<table.key[1]>>})
SET <<each(table.properties, "r.# = row.#")>>;

// name: delete
// Deletes `<<table.name>>` rows.
UNWIND $rows AS row
MATCH (a:User {id: row.<<table.key[0]>>})-[r:<<table.type>>]->(b:User {id: row.<<table.key[1]>>})
<% if table.told_apart_by %>
WHERE <<each(table.told_apart_by, "(r.# = row.# OR (r.# IS NULL AND row.# IS NULL))", " AND ")>>
<% endif %>
DELETE r;
