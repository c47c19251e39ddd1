// name: users
// The key of every `users` row.
MATCH (n:User)
WHERE n.departed IS NULL
RETURN n.id AS id;

// name: departed
// The accounts that were removed, and whose bare nodes remain.
MATCH (n:User)
WHERE n.departed = true
RETURN n.id AS id;

// name: user_nodes
// Both of those.
MATCH (n:User)
RETURN n.id AS id;

// name: tweets
// The key of every `tweets` row.
MATCH (n:Tweet)
RETURN n.id AS id;

// name: lists
// The key of every `lists` row.
MATCH (n:List)
WHERE n.departed IS NULL
RETURN n.id AS id;

// name: event_ids
// The key of every `event_ids` row.
MATCH (n:GraphrecEvent)
RETURN n.id AS id;

// name: forgotten
// The key of every `forgotten` row.
MATCH (n:Forgotten)
RETURN n.hash AS id;
