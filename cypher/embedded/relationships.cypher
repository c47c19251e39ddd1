// name: create
// Adds `<<table.name>>` rows that are known to be new.
COPY <<table.type>> FROM $rows;

// name: set
// Replaces the values of stored `<<table.name>>` rows, where a pair has at most one.
LOAD FROM $rows
MATCH (a:User {id: <<table.key[0]>>})-[r:<<table.type>>]->(b:User {id: <<table.key[1]>>})
SET <<each(table.properties, "r.# = #")>>;

// name: delete
// Deletes `<<table.name>>` rows.
LOAD FROM $rows
MATCH (a:User {id: <<table.key[0]>>})-[r:<<table.type>>]->(b:User {id: <<table.key[1]>>})
<% if table.told_apart_by %>
WHERE <<each(table.told_apart_by, "(r.# = # OR (r.# IS NULL AND # IS NULL))", " AND ")>>
<% endif %>
DELETE r;
