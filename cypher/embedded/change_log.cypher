// name: follows
// Which of these follows are stored, and since when.
LOAD FROM $rows
MATCH (a:User {id: follower})-[r:FOLLOWS]->(b:User {id: followee})
RETURN follower, followee, r.since AS since;
