// name: follows
// Which of these follows are stored, and since when.
UNWIND $rows AS row
MATCH (a:User {id: row.follower}), (b:User {id: row.followee})
MATCH (a)-[r:FOLLOWS]->(b)
RETURN a.id AS follower, b.id AS followee, r.since AS since;

// name: clear_until
// Deletes the entries up to $number, which may be too many for one transaction. It runs alone.
MATCH (c:GraphrecChange) WHERE c.number <= $number
CALL { WITH c DELETE c } IN TRANSACTIONS OF 10000 ROWS;
