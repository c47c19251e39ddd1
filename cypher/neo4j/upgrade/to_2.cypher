// Format 1 did not mark what graphrec made, so a node's relationships tell. Each statement runs alone,
// and can run again. Marked or not, a node with another label, property or relationship is never deleted.
MATCH (n:User)
WHERE n.id IS NOT NULL
WITH n,
    size(labels(n)) = 1 AND all(key IN keys(n) WHERE key IN ['id', 'handle', 'name', 'bio', 'location',
        'language', 'followers', 'following', 'posts', 'last_active', 'url', 'bot', 'discoverable',
        'suspended', 'private', 'hides_follows', 'follows_complete']) AS is_plain,
    COUNT { (n)-[:FOLLOWS|BLOCKS|MUTES|DISMISSED|UNFOLLOWED|SUGGESTED]-(:User) }
        + COUNT { (n)-[:POSTS|TAGGED|BIO_TAGS|USES|MEMBER_OF|OWNS]->(:Tweet|Tag|Term|List) } AS ours,
    COUNT { (n)--(:!GraphrecHandle) } AS everyones
WHERE (is_plain AND ours = everyones) OR (ours > 0 AND (is_plain OR ours = everyones))
CALL { WITH n SET n.graphrec = true } IN TRANSACTIONS OF 10000 ROWS;
MATCH (n:Tweet)
WHERE EXISTS { MATCH (n)<-[:POSTS]-(:User {graphrec: true}) }
CALL { WITH n SET n.graphrec = true } IN TRANSACTIONS OF 10000 ROWS;
MATCH (n:List)
WHERE EXISTS { MATCH (n)-[:LENDS]->(:Term) }
CALL { WITH n SET n.graphrec = true } IN TRANSACTIONS OF 10000 ROWS;
MATCH (n:Tag|Term)
WHERE EXISTS { MATCH (n)<-[:TAGGED|BIO_TAGS|TAGS|USES|LENDS]-({graphrec: true}) }
CALL { WITH n SET n.graphrec = true } IN TRANSACTIONS OF 10000 ROWS;
