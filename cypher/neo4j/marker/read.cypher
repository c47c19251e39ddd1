// The marker node: the format version, a token that changes with each load, and what is half written.
MATCH (m:Graphrec)
RETURN m.format AS format, m.revision AS revision, m.unfinished AS unfinished
