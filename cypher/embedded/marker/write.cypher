// Writes the marker node.
MERGE (m:Graphrec {id: 'store'})
SET m.format = $format, m.revision = $revision
