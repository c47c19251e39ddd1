// name: create
// Adds Tweet nodes that are known to be new.
COPY Tweet FROM (LOAD FROM $rows RETURN id, text, created_at, language);

// name: set
// Replaces the values of stored Tweet nodes.
LOAD FROM $rows
MATCH (n:Tweet {id: id})
SET n.text = text, n.created_at = created_at, n.language = language;

// name: delete
// Deletes Tweet nodes and their relationships.
LOAD FROM $rows
MATCH (n:Tweet {id: id})
DETACH DELETE n;

// name: link_author
// Links tweets to their authors.
COPY POSTS FROM (LOAD FROM $rows WHERE author IS NOT NULL RETURN author, id);

// name: unlink_author
// Unlinks tweets from their authors.
LOAD FROM $rows
MATCH (n:Tweet {id: id})<-[r:POSTS]-(u:User)
DELETE r;

// name: link_tags
// Links tweets to their tags, listed or in the text.
COPY TAGS FROM (LOAD FROM $rows UNWIND all_tags AS item RETURN id, item.name, item.listed);

// name: unlink_tags
// Unlinks tweets from their tags, listed or in the text.
LOAD FROM $rows
MATCH (n:Tweet {id: id})-[r:TAGS]->(t:Tag)
DELETE r;
