// Writes the marker node, which on Neo4j also lists what is half written.
MERGE (m:Graphrec {id: 'store'})
SET m.format = $format, m.revision = $revision, m.unfinished = $unfinished
