// The lists that these users own.
<<unwind("$ids", "wanted", "u:User")>>
MATCH (u:User {id: wanted})-[:OWNS]->(l:List)
RETURN l.id AS id, u.id AS owner
