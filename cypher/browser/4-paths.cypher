// 4. Paths from $user to $other
// Through the friends that a reason counts, and through the tags that both declared.
// It cannot read the site's rules, so it can show accounts that they keep from $user.
MATCH (u:User) WHERE u.id = $user OR u.handle = $user
WITH u ORDER BY u.id <> $user, u.id LIMIT 1
MATCH (c:User) WHERE c.id = $other OR c.handle = $other
WITH u, c ORDER BY c.id <> $other, c.id LIMIT 1
WHERE NOT EXISTS { MATCH (u)-[:BLOCKS]-(c) }
    AND coalesce(c.discoverable, true) AND NOT coalesce(c.private, false) AND NOT coalesce(c.suspended, false)
CALL (u, c) {
    MATCH (u)-[r:FOLLOWS]->(f:User)
    WITH f ORDER BY r.since IS NULL, r.since DESC, f.id LIMIT 5000
    WHERE NOT coalesce(f.private, false) AND NOT coalesce(f.suspended, false)
        AND NOT coalesce(f.hides_follows, false) AND NOT EXISTS { MATCH (u)-[:BLOCKS]-(f) }
        AND COUNT { MATCH (f)-[:FOLLOWS]->(:User) } <= 5000
    MATCH path = (u)-[:FOLLOWS]->(f)-[:FOLLOWS]->(c)
    RETURN path
    UNION ALL
    MATCH path = (u)-[:TAGGED|BIO_TAGS]->(:Tag)<-[:TAGGED|BIO_TAGS]-(c)
    RETURN path
}
RETURN path
