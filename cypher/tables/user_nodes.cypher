// Those of these ids that have a node, whether or not the account has departed.
<<unwind("$ids", "wanted", "u:User")>>
MATCH (u:User {id: wanted})
RETURN u.id AS id
