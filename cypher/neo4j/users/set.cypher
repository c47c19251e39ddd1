// Replaces the values of stored User nodes.
UNWIND $rows AS row
MATCH (n:User {id: row.id})
SET n.handle = row.handle, n.name = row.name, n.bio = row.bio, n.location = row.location,
    n.language = row.language, n.followers = row.followers, n.following = row.following,
    n.posts = row.posts, n.last_active = row.last_active, n.url = row.url, n.bot = row.bot,
    n.discoverable = row.discoverable, n.suspended = row.suspended, n.private = row.private,
    n.hides_follows = row.hides_follows, n.follows_complete = row.follows_complete
