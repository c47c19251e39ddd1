// The second read of an answer: whom these friends follow, grouped by how many of them do. The first $limit.
// $friends are the user's friends whose follows may be used. OPTIONAL spares the embedded engine a scan.
<<unwind("$friends", "friend", "f:User")>>
MATCH (f:User {id: friend}) WHERE NOT coalesce(f.hides_follows, false)
OPTIONAL MATCH (f)<<step("f", "FOLLOWS", "c:User")>>
WITH c.id AS id, count(c.id) AS n ORDER BY n DESC, id LIMIT $limit
RETURN n, collect(id) AS ids
