// name: read
// The marker node. `Marker` in graphrec/store/marker.py says what each value means.
// The epoch is stored as `lineage`.
MATCH (m:Graphrec)
RETURN m.format AS format, m.revision AS revision, m.lineage AS epoch, m.demo AS demo,
    m.changes AS changes, m.recorded AS recorded, m.synced AS synced, m.rules AS rules, m.unfinished AS unfinished;

// name: write
// Writes the marker node during and after a load. An epoch that a direct write renewed meanwhile stays.
MERGE (m:Graphrec {id: 'store'})
SET m.format = $format, m.revision = $revision, m.demo = $demo, m.synced = $synced,
    m.lineage = CASE WHEN $renews THEN $epoch ELSE coalesce(m.lineage, $epoch) END,
    m.changes = coalesce(m.changes, 0) + $changes, m.recorded = coalesce(m.recorded, 0),
    m.unfinished = $unfinished
RETURN m.changes AS changes;

// name: record
// Counts a direct write, which locks the marker until the transaction ends: writes take turns.
// The users concerned get its number, so that an export can tell whom to read again.
MATCH (m:Graphrec {id: 'store'})
SET m.recorded = m.recorded + 1, m.changes = m.changes + $changes
WITH m
CALL {
    WITH m
    UNWIND $users AS wanted
    MATCH (u:User {id: wanted})
    SET u.graphrec_recorded = m.recorded
}
RETURN m.format AS format, m.revision AS revision, m.lineage AS epoch, m.demo AS demo,
    m.changes AS changes, m.recorded AS recorded, m.synced AS synced, m.rules AS rules, m.unfinished AS unfinished;

// name: recorded_since
// The users whom a direct write after number $recorded concerned.
MATCH (u:User)
WHERE u.graphrec_recorded > $recorded
RETURN u.id AS id;

// name: set_rules
// Replaces the site's rules.
MATCH (m:Graphrec)
SET m.rules = $rules;

// name: adopt_rules
// Keeps the rules that come with a load's data, unless the store has its own. The store may be new.
UNWIND $rows AS row
MERGE (m:Graphrec {id: 'store'})
SET m.rules = coalesce(m.rules, row.rules);

// name: renew
// Rules out every earlier index.
UNWIND $rows AS row
MATCH (m:Graphrec {id: 'store'})
SET m.lineage = row.epoch;
