// name: since
// The entries after number $changes, in one row and in no order. One that is being deleted has no text.
MATCH (c:GraphrecChange) WHERE c.number > $changes
WITH c.number AS number, c.text AS text WHERE text IS NOT NULL
RETURN collect(number) AS numbers, collect(text) AS texts;

// name: add
// Adds an entry.
CREATE (:GraphrecChange {number: $number, at: $at, text: $text});

// name: clear
// Deletes every entry.
MATCH (c:GraphrecChange)
DELETE c;
