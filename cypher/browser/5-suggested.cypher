// 5. Stored suggestions for $user
// The SUGGESTED relationships that `graphrec batch --write` left, best first, less those that are barred now.
// It cannot read the site's rules. graphrec itself withdraws the suggestions that they bar.
MATCH (u:User) WHERE u.id = $user OR u.handle = $user
WITH u ORDER BY u.id <> $user, u.id LIMIT 1
MATCH path = (u)-[s:SUGGESTED]->(c:User)
WHERE coalesce(c.discoverable, true) AND NOT coalesce(c.private, false) AND NOT coalesce(c.suspended, false)
    AND NOT EXISTS { MATCH (u)-[:FOLLOWS|REQUESTED|MUTES|DISMISSED]->(c) }
    AND NOT EXISTS { MATCH (u)-[:BLOCKS]-(c) }
    AND NOT EXISTS { MATCH (u)-[r:UNFOLLOWED]->(c) WHERE coalesce(r.at > datetime() - duration('P183D'), true) }
    // The reason must name only friends who may still be named.
    AND all(friend IN coalesce(s.via, []) WHERE EXISTS {
        MATCH (u)-[:FOLLOWS]->(f:User)
        WHERE f.id = friend AND NOT coalesce(f.private OR f.suspended OR f.hides_follows, false)
            AND NOT EXISTS { MATCH (u)-[:BLOCKS]-(f) }
    })
RETURN s.rank AS rank, c.id AS id, c.handle AS handle, s.score AS score, s.reason AS reason, path ORDER BY rank
