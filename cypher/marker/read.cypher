// The marker node: format version, a token that changes with each load, and whether one is unfinished.
MATCH (m:Graphrec)
RETURN m.format AS format, m.revision AS revision, m.loading AS loading
