// The lists that a user owns.
MATCH (:User {id: $id})-[:OWNS]->(l:List)
RETURN l.id AS id
