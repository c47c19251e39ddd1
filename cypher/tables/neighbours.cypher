// All of a user's friends and followers.
MATCH (:User {id: $id})-[:FOLLOWS]-(o:User)
RETURN DISTINCT o.id AS id
