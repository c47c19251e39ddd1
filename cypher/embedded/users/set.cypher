// Replaces the values of stored User nodes.
LOAD FROM $rows
MATCH (n:User {id: id})
SET n.handle = handle, n.name = name, n.bio = bio, n.location = location, n.language = language,
    n.followers = followers, n.following = following, n.posts = posts, n.last_active = last_active,
    n.url = url, n.bot = bot, n.discoverable = discoverable, n.suspended = suspended,
    n.private = private, n.hides_follows = hides_follows, n.follows_complete = follows_complete
