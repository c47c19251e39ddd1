// The first read of an answer: a user with their ties and terms. Never bounded, as the ties are the exclusions.
// A row holds the `names` (ids or terms) that have the same kind, detail, date, number and flag.
// The user stands last in a pattern, or the embedded engine scans everyone where a kind is empty.
MATCH (m:Graphrec)
RETURN 'store' AS kind, m.revision AS detail, $undated AS at, 1.0 * m.changes AS n, false AS flag,
    [coalesce(m.rules, '')] AS names
UNION ALL
MATCH (u:User {id: $id}) WHERE u.departed IS NULL
RETURN 'user' AS kind, u.attributes AS detail, $undated AS at, 0.0 AS n, false AS flag,
    [u.handle, u.name] AS names
UNION ALL
// The flag marks friends and followers whose ties and terms may not be used.
MATCH (o:User)<-[r:FOLLOWS]-(:User {id: $id})
RETURN 'friends' AS kind, o.handle AS detail, r.since AS at, 0.0 AS n,
    coalesce(o.private OR o.suspended, false) AS flag, collect(o.id) AS names
UNION ALL
MATCH (o:User)-[r:FOLLOWS]->(:User {id: $id})
RETURN 'followers' AS kind, '' AS detail, r.since AS at, 0.0 AS n,
    coalesce(o.private OR o.suspended OR o.hides_follows, false) AS flag, collect(o.id) AS names
UNION ALL
<% for name in LASTING + ("requests",) %>
MATCH (o:User)<-[:<<TABLES[name].type>>]-(:User {id: $id})
RETURN '<<name>>' AS kind, '' AS detail, $undated AS at, 0.0 AS n, false AS flag, collect(o.id) AS names
UNION ALL
<% endfor %>
MATCH (o:User)-[:BLOCKS]->(:User {id: $id})
RETURN 'blocked_by' AS kind, '' AS detail, $undated AS at, 0.0 AS n, false AS flag, collect(o.id) AS names
UNION ALL
MATCH (o:User)<-[r:UNFOLLOWED]-(:User {id: $id})
RETURN 'unfollows' AS kind, '' AS detail, r.at AS at, 0.0 AS n, false AS flag, collect(o.id) AS names
UNION ALL
MATCH (o:User)<-[r:INTERACTED]-(:User {id: $id})
RETURN 'sent' AS kind, r.kind AS detail, r.at AS at, 1.0 * r.count AS n, false AS flag, collect(o.id) AS names
UNION ALL
MATCH (o:User)-[r:INTERACTED]->(:User {id: $id})
RETURN 'received' AS kind, r.kind AS detail, r.at AS at, 1.0 * r.count AS n, false AS flag, collect(o.id) AS names
UNION ALL
MATCH (o:User)<-[r:SHOWN]-(:User {id: $id}) WHERE r.at > $shown_since
RETURN 'shown' AS kind, r.label AS detail, r.at AS at, 1.0 * r.position AS n, r.clicked AS flag,
    collect(o.id) AS names
UNION ALL
MATCH (o:User) WHERE o.featured = true
RETURN 'featured' AS kind, '' AS detail, $undated AS at, 0.0 AS n, false AS flag, collect(o.id) AS names
UNION ALL
// A tag can come twice: add the numbers.
MATCH (t:Tag)<-[r:TAGGED|BIO_TAGS]-(:User {id: $id})
WITH t.name AS term, sum(coalesce(r.weight, 1.0)) AS n
RETURN 'tags' AS kind, '' AS detail, $undated AS at, n, false AS flag, collect(term) AS names
UNION ALL
MATCH (u:User {id: $id})
OPTIONAL MATCH (u)-[:POSTS]->(:Tweet)-[:TAGS]->(t:Tag)
WITH t.name AS term, sum(1.0) AS n
RETURN 'tags' AS kind, '' AS detail, $undated AS at, n, false AS flag, collect(term) AS names
UNION ALL
// A list lends nothing if its owner is private or suspended, or has a block with the member.
MATCH (u:User {id: $id})
OPTIONAL MATCH (u)-[:MEMBER_OF]->(l:List)-[:LENDS]->(t:Term)
WHERE NOT EXISTS { MATCH (l)<-[:OWNS]-(o:User) WHERE o.private OR o.suspended }
    AND NOT EXISTS { MATCH (l)<-[:OWNS]-(:User)-[:BLOCKS]-(u) }
WITH t.name AS term, sum(1.0) AS n
RETURN 'lists' AS kind, '' AS detail, $undated AS at, n, false AS flag, collect(term) AS names
UNION ALL
MATCH (t:Term)<-[r:USES]-(:User {id: $id})
RETURN 'tweets' AS kind, '' AS detail, $undated AS at, 1.0 * r.count AS n, false AS flag, collect(t.name) AS names
<% if has_tag_lists %>
UNION ALL
MATCH (u:User {id: $id})
RETURN 'tags' AS kind, '' AS detail, $undated AS at, 1.0 AS n, false AS flag, u.tags AS names
<% endif %>
