// name: concerned
// As in neo4j/events.cypher, for a graph that has no history and whose relationships may point either way.
UNWIND $lists.people AS person
WITH person WHERE NOT EXISTS { MATCH (u:User {id: person}) }
RETURN 'absent' AS kind, person AS a, null AS b, null AS at, null AS text, null AS number, null AS flag
<% for name in TIES %>
UNION ALL
UNWIND $lists.tied AS pair
MATCH (u:User {id: pair[0]}), (o:User {id: pair[1]})
MATCH (u)-[r:<<TABLES[name].type>>]->(o)
RETURN '<<TABLES[name].type>>' AS kind, u.id AS a, o.id AS b, r.<<TABLES[name].properties[0]>> AS at,
    null AS text, null AS number, null AS flag
<% endfor %>
UNION ALL
UNWIND $lists.tied AS pair
MATCH (u:User {id: pair[0]})-[r:SUGGESTED]->(o:User)
WHERE pair[1] IN [o.id] + coalesce(r.via, [])
RETURN 'SUGGESTED' AS kind, u.id AS a, pair[1] AS b, null AS at, o.id AS text, null AS number, null AS flag
UNION ALL
UNWIND $lists.seen AS pair
MATCH (u:User {id: pair[0]}), (o:User {id: pair[1]})
MATCH (u)-[r:SHOWN]->(o)
WITH u, o, r WHERE r.at >= $since
RETURN 'SHOWN' AS kind, u.id AS a, o.id AS b, r.at AS at, r.label AS text, r.position AS number,
    r.clicked AS flag;
