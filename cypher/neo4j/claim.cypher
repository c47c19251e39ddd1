// Names the only writer whose transactions may commit from now on.
MERGE (l:GraphrecLock {id: 'claim'})
SET l.writer = $writer
