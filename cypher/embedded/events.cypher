// name: concerned
// What is stored about some events, a row for each fact: its kind, two ids, and the values that it has.
// Each user is paired with every other.
UNWIND $people AS person
OPTIONAL MATCH (u:User {id: person})
WITH person, u.id AS found, u.departed AS departed WHERE found IS NULL OR departed
RETURN 'absent' AS kind, person AS a, '' AS b, CAST(NULL AS TIMESTAMP) AS at, '' AS text,
    0 AS number, false AS flag, '' AS detail, CAST(NULL AS TIMESTAMP) AS since, false AS loaded
UNION ALL
MATCH (f:Forgotten) WHERE f.hash IN $hashes
RETURN 'forgotten' AS kind, f.hash AS a, '' AS b, CAST(NULL AS TIMESTAMP) AS at, '' AS text,
    0 AS number, false AS flag, '' AS detail, CAST(NULL AS TIMESTAMP) AS since, false AS loaded
UNION ALL
MATCH (e:GraphrecEvent) WHERE e.id IN $ids
RETURN 'event' AS kind, e.id AS a, '' AS b, CAST(NULL AS TIMESTAMP) AS at, '' AS text,
    0 AS number, false AS flag, '' AS detail, CAST(NULL AS TIMESTAMP) AS since, false AS loaded
UNION ALL
MATCH (u:User)-[r:<<types(TIES)>>]->(o:User)
WHERE u.id IN $tied AND o.id IN $tied
RETURN label(r) AS kind, u.id AS a, o.id AS b, coalesce(r.since, r.at) AS at, r.key AS text,
    0 AS number, false AS flag, '' AS detail, CAST(NULL AS TIMESTAMP) AS since, false AS loaded
UNION ALL
MATCH (u:User)-[r:HISTORY]->(o:User)
WHERE CASE r.kind
    WHEN 'click' THEN u.id IN $seen_users AND o.id IN $seen_others AND r.at >= $since
    ELSE u.id IN $tied AND o.id IN $tied AND (r.kind <> 'interactions' OR r.at IN $times) END
RETURN 'HISTORY' AS kind, u.id AS a, o.id AS b, r.at AS at, r.key AS text,
    r.number AS number, r.holds AS flag, r.kind AS detail, r.since AS since, r.loaded AS loaded
UNION ALL
MATCH (u:User)-[r:INTERACTED]->(o:User)
WHERE u.id IN $tied AND o.id IN $tied AND r.at IN $times
RETURN 'INTERACTED' AS kind, u.id AS a, o.id AS b, r.at AS at, r.key AS text,
    r.count AS number, false AS flag, r.kind AS detail, CAST(NULL AS TIMESTAMP) AS since, false AS loaded
UNION ALL
MATCH (u:User)-[r:SUGGESTED]->(o:User)
WHERE u.id IN $tied
UNWIND CASE WHEN r.via IS NULL THEN [o.id] ELSE list_append(r.via, o.id) END AS named
WITH u, o, named WHERE named IN $tied
RETURN 'SUGGESTED' AS kind, u.id AS a, named AS b, CAST(NULL AS TIMESTAMP) AS at, o.id AS text,
    0 AS number, false AS flag, '' AS detail, CAST(NULL AS TIMESTAMP) AS since, false AS loaded
UNION ALL
MATCH (u:User)-[r:SHOWN]->(o:User)
WHERE u.id IN $seen_users AND o.id IN $seen_others AND r.at >= $since
RETURN 'SHOWN' AS kind, u.id AS a, o.id AS b, r.at AS at, r.label AS text,
    r.position AS number, r.clicked AS flag, '' AS detail, CAST(NULL AS TIMESTAMP) AS since, false AS loaded;

// name: shown
// Impressions and clicks since $since, for each user, day, position and label.
MATCH (u:User)-[r:SHOWN]->(:User)
WHERE r.at IS NULL OR r.at >= $since
RETURN u.id AS user, CAST(CAST(r.at AS DATE) AS STRING) AS day, r.position AS position, r.label AS label,
    count(*) AS impressions, count(CASE WHEN r.clicked THEN 1 END) AS clicks, 0 AS follows;
