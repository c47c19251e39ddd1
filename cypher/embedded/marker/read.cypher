// The marker node: the format version, and a token that changes with each load.
MATCH (m:Graphrec)
RETURN m.format AS format, m.revision AS revision
