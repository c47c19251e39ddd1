// Takes the writers' lock, which lasts until the transaction ends.
MERGE (l:GraphrecLock {id: 'writer'})
SET l.held = true
