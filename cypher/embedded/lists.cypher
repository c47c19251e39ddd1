// name: create
// Adds List nodes that are known to be new.
COPY List FROM (LOAD FROM $rows RETURN id, name, description, CAST(NULL AS BOOLEAN));

// name: set
// Replaces the values of stored List nodes.
LOAD FROM $rows
MATCH (n:List {id: id})
SET n.name = name, n.description = description;

// name: delete
// Deletes List nodes and their relationships.
LOAD FROM $rows
MATCH (n:List {id: id})
DETACH DELETE n;

// name: link_owner
// Links lists to their owners.
COPY OWNS FROM (LOAD FROM $rows WHERE owner IS NOT NULL RETURN owner, id);

// name: unlink_owner
// Unlinks lists from their owners.
LOAD FROM $rows
MATCH (n:List {id: id})<-[r:OWNS]-(u:User)
DELETE r;

// name: link_tags
// Links lists to their tags.
COPY TAGGED FROM (LOAD FROM $rows UNWIND tags AS item RETURN id, item, CAST(NULL AS DOUBLE))
    (from='List', to='Tag');

// name: unlink_tags
// Unlinks lists from their tags.
LOAD FROM $rows
MATCH (n:List {id: id})-[r:TAGGED]->(t:Tag)
DELETE r;

// name: link_terms
// Links lists to the terms they lend their members.
COPY LENDS FROM (LOAD FROM $rows UNWIND terms AS item RETURN id, item);

// name: unlink_terms
// Unlinks lists from the terms they lend their members.
LOAD FROM $rows
MATCH (n:List {id: id})-[r:LENDS]->(t:Term)
DELETE r;
