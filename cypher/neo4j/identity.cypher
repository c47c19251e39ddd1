// The id that the server gave this database.
CALL db.info() YIELD id
RETURN id
