// name: format
// The format alone, which every format has.
MATCH (m:Graphrec)
RETURN m.format AS format;

// name: read
// The marker node. `Marker` in graphrec/store/marker.py says what each value means.
// The epoch is stored as `lineage`.
MATCH (m:Graphrec)
RETURN m.format AS format, m.revision AS revision, m.lineage AS epoch, m.demo AS demo,
    m.changes AS changes, m.recorded AS recorded, m.synced AS synced, m.rules AS rules;

// name: write
// Writes the marker node after a load. An epoch that a direct write renewed meanwhile stays.
MERGE (m:Graphrec {id: 'store'})
SET m.format = $format, m.revision = $revision, m.demo = $demo, m.synced = $synced,
    m.lineage = CASE WHEN $renews THEN $epoch ELSE coalesce(m.lineage, $epoch) END,
    m.changes = coalesce(m.changes, 0) + $changes, m.recorded = coalesce(m.recorded, 0);

// name: record
// Counts a direct write.
MATCH (m:Graphrec)
SET m.recorded = m.recorded + 1, m.changes = m.changes + $changes;

// name: set_rules
// Replaces the site's rules.
MATCH (m:Graphrec)
SET m.rules = $rules;

// name: adopt_rules
// Keeps the rules that come with a load's data, unless the store has its own. The store may be new.
LOAD FROM $rows
MERGE (m:Graphrec {id: 'store'})
SET m.rules = coalesce(m.rules, rules);

// name: renew
// Rules out every earlier index, and empties the change log.
LOAD FROM $rows
MATCH (m:Graphrec)
SET m.lineage = epoch
WITH m
MATCH (c:GraphrecChange)
DELETE c;
