// Each combination of attributes that a user has.
MATCH (u:User)
RETURN DISTINCT u.attributes AS cell
