// 3. Friends of friends of $user
// The 25 accounts that most friends follow, as with `--strategy fof --dormant`. Here no unfollow is forgiven.
// It cannot read the site's rules, so it can show accounts that they keep from $user.
MATCH (u:User) WHERE u.id = $user OR u.handle = $user
WITH u ORDER BY u.id <> $user, u.id LIMIT 1
MATCH (u)-[r:FOLLOWS]->(f:User)
WITH u, f ORDER BY r.since IS NULL, r.since DESC, f.id LIMIT 5000
WHERE NOT coalesce(f.private, false) AND NOT coalesce(f.suspended, false)
    AND NOT coalesce(f.hides_follows, false) AND NOT EXISTS { MATCH (u)-[:BLOCKS]-(f) }
    AND COUNT { MATCH (f)-[:FOLLOWS]->(:User) } <= 5000
MATCH (f)-[:FOLLOWS]->(c:User)
WITH u, c, count(DISTINCT f) AS friends, collect(DISTINCT coalesce(f.handle, f.id)) AS via
WHERE c <> u AND NOT EXISTS { MATCH (u)-[:FOLLOWS|REQUESTED|MUTES|DISMISSED|UNFOLLOWED]->(c) }
    AND NOT EXISTS { MATCH (u)-[:BLOCKS]-(c) }
    AND coalesce(c.discoverable, true) AND NOT coalesce(c.private, false)
    AND NOT coalesce(c.suspended, false) AND NOT coalesce(c.bot, false)
RETURN c.id AS id, c.handle AS handle, friends, via[..3] AS via ORDER BY friends DESC, id LIMIT 25
