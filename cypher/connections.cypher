// Everyone a user is tied to, one list a kind. Never bounded: these are the exclusions.
// `closed` has the friends and followers who may not be drawn on; for other kinds it names nobody.
// The user stands last in each pattern, or the embedded engine scans everyone where a kind is empty.
MATCH (o:User)<-[:FOLLOWS]-(:User {id: $id})
RETURN 'friends' AS kind, collect(o.id) AS ids,
    collect(CASE WHEN o.private OR o.suspended THEN o.id END) AS closed
UNION ALL
MATCH (o:User)-[:FOLLOWS]->(:User {id: $id})
RETURN 'followers' AS kind, collect(o.id) AS ids,
    collect(CASE WHEN o.private OR o.suspended OR o.hides_follows THEN o.id END) AS closed
UNION ALL
MATCH (o:User)<-[:BLOCKS]-(:User {id: $id})
RETURN 'blocks' AS kind, collect(o.id) AS ids, [''] AS closed
UNION ALL
MATCH (o:User)-[:BLOCKS]->(:User {id: $id})
RETURN 'blocked_by' AS kind, collect(o.id) AS ids, [''] AS closed
UNION ALL
MATCH (o:User)<-[:MUTES]-(:User {id: $id})
RETURN 'mutes' AS kind, collect(o.id) AS ids, [''] AS closed
UNION ALL
MATCH (o:User)<-[:DISMISSED]-(:User {id: $id})
RETURN 'dismissals' AS kind, collect(o.id) AS ids, [''] AS closed
UNION ALL
MATCH (o:User)<-[r:UNFOLLOWED]-(:User {id: $id}) WHERE NOT coalesce(r.at < $since, false)
RETURN 'unfollows' AS kind, collect(o.id) AS ids, [''] AS closed
