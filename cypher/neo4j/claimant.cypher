// The writer who may commit. The SET locks the node, so that this holds until the transaction ends.
MATCH (l:GraphrecLock {id: 'claim'})
SET l.held = true
RETURN l.writer
