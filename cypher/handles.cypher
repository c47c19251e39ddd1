// The id and handle of every account.
MATCH (u:User)
RETURN u.id AS id, u.handle AS handle
