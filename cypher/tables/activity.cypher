// How many tweets each of these users has, the date of the newest up to $now, and their languages.
<<unwind("$ids", "wanted", "u:User")>>
MATCH (u:User {id: wanted})<<step("u", "POSTS", "t:Tweet")>>
RETURN u.id AS id, t.language AS language, count(*) AS tweets,
    max(CASE WHEN t.created_at <= $now THEN t.created_at END) AS newest
