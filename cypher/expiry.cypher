// name: count_impressions
// How many impressions have expired.
MATCH (:User)-[r:SHOWN]->(:User) WHERE r.at < $before
RETURN count(*) AS total;

// name: impressions
// Deletes some of them.
MATCH (:User)-[r:SHOWN]->(:User) WHERE r.at < $before
WITH r LIMIT $limit
DELETE r;

// name: count_history
// How many clicks in the history have expired.
MATCH (:User)-[r:HISTORY]->(:User) WHERE r.at < $before AND r.kind = 'click'
RETURN count(*) AS total;

// name: history
// Deletes some of them.
MATCH (:User)-[r:HISTORY]->(:User) WHERE r.at < $before AND r.kind = 'click'
WITH r LIMIT $limit
DELETE r;

// name: count_event_ids
// How many event ids have expired.
MATCH (e:GraphrecEvent) WHERE e.at < $before
RETURN count(*) AS total;

// name: event_ids
// Deletes some of them.
MATCH (e:GraphrecEvent) WHERE e.at < $before
WITH e LIMIT $limit
DELETE e;

// name: count_change_log
// How many entries of the change log have expired.
MATCH (c:GraphrecChange) WHERE c.at < $before
RETURN count(*) AS total;

// name: change_log
// Deletes some of them.
MATCH (c:GraphrecChange) WHERE c.at < $before
WITH c LIMIT $limit
DELETE c;
