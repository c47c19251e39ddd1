// 5. Stored suggestions for $user
// The SUGGESTED relationships that `graphrec batch --write` left, best first.
MATCH (u:User) WHERE u.id = $user OR u.handle = $user
WITH u ORDER BY u.id <> $user, u.id LIMIT 1
MATCH path = (u)-[s:SUGGESTED]->(c:User)
RETURN s.rank AS rank, c.id AS id, c.handle AS handle, s.score AS score, s.reason AS reason, path ORDER BY rank
