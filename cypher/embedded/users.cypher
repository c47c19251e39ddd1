// name: create
// Adds User nodes that are known to be new.
COPY User FROM (
    LOAD FROM $rows
    RETURN id, handle, name, bio, location, language, followers, following, posts, last_active, url, bot,
        discoverable, suspended, private, hides_follows, follows_complete, featured, indexable, CAST(NULL AS BOOLEAN)
);

// name: set
// Replaces the values of stored User nodes, and brings back those that had departed.
LOAD FROM $rows
MATCH (n:User {id: id})
SET n.handle = handle, n.name = name, n.bio = bio, n.location = location, n.language = language,
    n.followers = followers, n.following = following, n.posts = posts, n.last_active = last_active,
    n.url = url, n.bot = bot, n.discoverable = discoverable, n.suspended = suspended, n.private = private,
    n.hides_follows = hides_follows, n.follows_complete = follows_complete, n.featured = featured, n.indexable = indexable,
    n.departed = NULL;

// name: link_handle
// Joins users to their folded handles.
COPY KNOWN_AS FROM (LOAD FROM $rows WHERE folded IS NOT NULL RETURN id, folded);

// name: unlink_handle
// Parts users from their folded handles.
LOAD FROM $rows
MATCH (n:User {id: id})-[r:KNOWN_AS]->(h:GraphrecHandle)
DELETE r;

// name: link_bio_tags
// Joins users to the hashtags of their bios.
COPY BIO_TAGS FROM (LOAD FROM $rows UNWIND bio_tags AS item RETURN id, item);

// name: unlink_bio_tags
// Parts users from the hashtags of their bios.
LOAD FROM $rows
MATCH (n:User {id: id})-[r:BIO_TAGS]->(t:Tag)
DELETE r;

// name: link_words
// Joins users to the top words of their tweets.
COPY USES FROM (LOAD FROM $rows UNWIND words AS item RETURN id, item.name, item.count);

// name: unlink_words
// Parts users from the top words of their tweets.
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
// Parts users from their tags, words and lists.
LOAD FROM $rows
MATCH (n:User {id: id})-[r:TAGGED|BIO_TAGS|USES|MEMBER_OF]->(o:Tag:Term:List)
DELETE r;

// name: unlink_ties_out
// Deletes all but the blocks, mutes, dismissals and history by these users.
LOAD FROM $rows
MATCH (n:User {id: id})-[r:FOLLOWS|REQUESTED|UNFOLLOWED|SUGGESTED|INTERACTED|SHOWN|RECORDED]->(o:User)
DELETE r;

// name: unlink_ties_in
// Deletes all but the blocks, mutes, dismissals and history of these users.
LOAD FROM $rows
MATCH (n:User {id: id})<-[r:FOLLOWS|REQUESTED|UNFOLLOWED|SUGGESTED|INTERACTED|SHOWN|RECORDED]-(o:User)
DELETE r;

// name: unlink_exclusions_out
// Deletes the blocks, mutes, dismissals and history by these users.
LOAD FROM $rows
MATCH (n:User {id: id})-[r:BLOCKS|MUTES|DISMISSED|HISTORY]->(o:User)
DELETE r;

// name: unlink_exclusions_in
// Deletes the blocks, mutes, dismissals and history of these users.
LOAD FROM $rows
MATCH (n:User {id: id})<-[r:BLOCKS|MUTES|DISMISSED|HISTORY]-(o:User)
DELETE r;

// name: depart
// Leaves only the id. `prune` in departed.cypher takes the node, unless something still hangs on it.
LOAD FROM $rows
MATCH (n:User {id: id})
SET n.departed = true, n.handle = NULL, n.name = NULL, n.bio = NULL, n.location = NULL, n.language = NULL,
    n.followers = NULL, n.following = NULL, n.posts = NULL, n.last_active = NULL, n.url = NULL,
    n.bot = NULL, n.discoverable = NULL, n.suspended = NULL, n.private = NULL, n.hides_follows = NULL,
    n.follows_complete = NULL, n.featured = NULL, n.indexable = NULL;
