// The `users` rows with these ids.
<<unwind("$ids", "wanted", "u:User")>>
MATCH (u:User {id: wanted})
WHERE u.departed IS NULL
RETURN <<each(TABLES.users.columns, "u.# AS #")>>
