// name: create
// Adds User nodes that are known to be new.
COPY User(<<each(TABLES.users.columns, "#")>>) FROM (LOAD FROM $rows RETURN <<each(TABLES.users.columns, "#")>>);

// name: set
// Replaces the values of stored User nodes, and brings back those that had departed.
LOAD FROM $rows
MATCH (n:User {id: id})
SET <<each(TABLES.users.properties, "n.# = #")>>, n.departed = NULL;

// name: link_handle
// Links users to their folded handles.
COPY KNOWN_AS FROM (LOAD FROM $rows WHERE folded IS NOT NULL RETURN id, folded);

// name: unlink_handle
// Unlinks users from their folded handles.
LOAD FROM $rows
MATCH (n:User {id: id})-[r:KNOWN_AS]->(h:GraphrecHandle)
DELETE r;

// name: link_bio_tags
// Links users to the hashtags of their bios.
COPY BIO_TAGS FROM (LOAD FROM $rows UNWIND bio_tags AS item RETURN id, item);

// name: unlink_bio_tags
// Unlinks users from the hashtags of their bios.
LOAD FROM $rows
MATCH (n:User {id: id})-[r:BIO_TAGS]->(t:Tag)
DELETE r;

// name: link_words
// Links users to the top words of their tweets.
COPY USES FROM (LOAD FROM $rows UNWIND words AS item RETURN id, item.name, item.count);

// name: unlink_words
// Unlinks users from the top words of their tweets.
LOAD FROM $rows
MATCH (n:User {id: id})-[r:USES]->(t:Term)
DELETE r;

// name: delete_tweets
// Deletes the tweets that these users posted.
LOAD FROM $rows
MATCH (u:User {id: id})-[:POSTS]->(n:Tweet)
DETACH DELETE n;

// name: delete_lists
// Deletes the lists that these users own.
LOAD FROM $rows
MATCH (u:User {id: id})-[:OWNS]->(n:List)
DETACH DELETE n;

// name: unlink_interests
// Unlinks users from their tags, words and lists.
LOAD FROM $rows
MATCH (n:User {id: id})-[r:TAGGED|BIO_TAGS|USES|MEMBER_OF]->(o:Tag:Term:List)
DELETE r;

// name: unlink_ties_out
// Deletes the relationships from these users that go with an account.
LOAD FROM $rows
MATCH (n:User {id: id})-[r:<<types(CASCADING)>>]->(o:User)
DELETE r;

// name: unlink_ties_in
// Deletes the relationships to these users that go with an account.
LOAD FROM $rows
MATCH (n:User {id: id})<-[r:<<types(CASCADING)>>]-(o:User)
DELETE r;

// name: unlink_exclusions_out
// Deletes the exclusions and history from these users.
LOAD FROM $rows
MATCH (n:User {id: id})-[r:<<types(LASTING)>>|HISTORY]->(o:User)
DELETE r;

// name: unlink_exclusions_in
// Deletes the exclusions and history to these users.
LOAD FROM $rows
MATCH (n:User {id: id})<-[r:<<types(LASTING)>>|HISTORY]-(o:User)
DELETE r;

// name: depart
// Leaves only the id. `prune` in departed.cypher takes the node, unless something still hangs on it.
LOAD FROM $rows
MATCH (n:User {id: id})
SET n.departed = true, <<each(TABLES.users.properties, "n.# = NULL")>>;
