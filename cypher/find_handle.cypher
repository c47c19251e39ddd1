// The accounts with this handle, in any letter case. $handle is in lower case, without @.
MATCH (u:User)
WHERE toLower(u.handle) IN [$handle, '@' + $handle]
RETURN u.id AS id, u.handle AS handle ORDER BY id
