// What is asked of a site's graph about its shape. Cypher takes no name as a parameter, so the slots are
// filled with escaped names.

// name: counts
// The counts that stand in for a marker node.
MATCH (m:Graphrec)
RETURN m.counts AS counts;

// name: first
// One value of something that the mapping names, if there is any.
MATCH <<pattern>>
WITH <<value>> AS value WHERE value IS NOT NULL
RETURN valueType(value) AS kind, toStringOrNull(value) AS text LIMIT 1;

// name: unmarked
// Whether a relationship type that graphrec is to write is in use by someone else.
MATCH ()-[r:<<type>>]->()
WITH r LIMIT 1000
RETURN count(r) - count(r.graphrec) AS total;

// name: indexes
// The properties of nodes that can be looked up.
SHOW INDEXES YIELD entityType, type, labelsOrTypes, properties, owningConstraint
WHERE entityType = 'NODE' AND type = 'RANGE' AND size(properties) = 1
RETURN labelsOrTypes[0] AS label, properties[0] AS property, owningConstraint IS NOT NULL AS is_unique;

// name: names
// Every label, relationship type and property key.
CALL db.labels() YIELD label RETURN 'label' AS kind, label AS name
UNION ALL
CALL db.relationshipTypes() YIELD relationshipType RETURN 'type' AS kind, relationshipType AS name
UNION ALL
CALL db.propertyKeys() YIELD propertyKey RETURN 'property' AS kind, propertyKey AS name;

// name: ends
// The labels that a relationship type runs between. No sample would do: one type can join several pairs.
MATCH (a)-[:<<type>>]->(b)
WITH labels(a) AS starts, labels(b) AS ends, count(*) AS n
UNWIND starts AS start
UNWIND ends AS end
RETURN start, end, sum(n) AS total;

// name: returned
// How often a relationship is stored both ways, by a sample.
MATCH (a:<<label>>)-[:<<type>>]->(b:<<label>>) WHERE a <> b
WITH a, b LIMIT $sample
RETURN coalesce(avg(toInteger(EXISTS { MATCH (b)-[:<<type>>]->(a) })), 0.0) AS share;

// name: properties
// The properties of the `x` in a pattern, each with its type and the range of its values as text.
MATCH <<pattern>>
UNWIND keys(x) AS name
WITH name, x[name] AS value
RETURN name, valueType(value) AS kind, count(*) AS total, min(toStringOrNull(value)) AS least,
    max(toStringOrNull(value)) AS most
ORDER BY total DESC, name;

// name: values
// The commonest values of a property.
MATCH <<pattern>>
WITH toStringOrNull(x[$name]) AS value WHERE value IS NOT NULL
RETURN value, count(*) AS total ORDER BY total DESC, value LIMIT $limit;

// name: identifying
// How many nodes there are, and how many different values of a property they have.
MATCH (x:<<label>>)
RETURN count(x) AS total, count(x[$name]) AS filled, count(DISTINCT x[$name]) AS different;

// name: example
// One follow, in graphrec's names.
MATCH (a:User)-[r:FOLLOWS]->(b:User)
RETURN coalesce(a.handle, a.name, a.id) AS follower, coalesce(b.handle, b.name, b.id) AS followee,
    r.since AS since LIMIT 1;
