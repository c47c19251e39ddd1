// name: own
// The `history` rows that are about these accounts themselves.
<<unwind("$ids", "wanted", "a:User")>>
MATCH (a:User {id: wanted})-[r:HISTORY]->(a)
RETURN a.id AS user, a.id AS target, r.kind AS kind, r.at AS at, r.holds AS holds, r.loaded AS loaded,
    r.key AS key, r.since AS since, r.number AS number;

// name: incoming
// The `history` rows whose target is one of these accounts.
<<unwind("$ids", "wanted", "b:User")>>
MATCH (b:User {id: wanted})<-[r:HISTORY]-(a:User)
RETURN a.id AS user, b.id AS target, r.kind AS kind, r.at AS at, r.holds AS holds, r.loaded AS loaded,
    r.key AS key, r.since AS since, r.number AS number;

// name: since
// The `history` rows of the events from $since on.
MATCH (a:User)-[r:HISTORY]->(b:User)
WHERE r.at >= $since AND NOT r.loaded
RETURN a.id AS user, b.id AS target, r.kind AS kind, r.at AS at, r.holds AS holds, r.loaded AS loaded,
    r.key AS key, r.since AS since, r.number AS number;

// name: acts
// When each of these users last did one of $kinds by an event, up to $now.
<<unwind("$ids", "wanted", "a:User")>>
MATCH (a:User {id: wanted})-[r:HISTORY]->(:User)
WHERE r.kind IN $kinds AND r.at <= $now AND NOT r.loaded
RETURN a.id AS id, max(r.at) AS at;
