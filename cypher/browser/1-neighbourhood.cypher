// 1. Neighbourhood of $user
// The user, their first 50 friends and 50 followers by id, and the tags that the user declared.
MATCH (u:User) WHERE u.id = $user OR u.handle = $user
WITH u ORDER BY u.id <> $user, u.id LIMIT 1
CALL (u) {
    MATCH path = (u)-[:FOLLOWS]->(f:User) RETURN path ORDER BY f.id LIMIT 50
    UNION ALL
    MATCH path = (u)<-[:FOLLOWS]-(f:User) RETURN path ORDER BY f.id LIMIT 50
    UNION ALL
    MATCH path = (u)-[:TAGGED]->(:Tag) RETURN path
    UNION ALL
    MATCH path = (u) RETURN path
}
RETURN path
