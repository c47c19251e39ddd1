// Adds User nodes that are known to be new.
UNWIND $rows AS row
CREATE (:User {id: row.id, handle: row.handle, name: row.name, bio: row.bio, location: row.location,
    language: row.language, followers: row.followers, following: row.following, posts: row.posts,
    last_active: row.last_active, url: row.url, bot: row.bot, discoverable: row.discoverable,
    suspended: row.suspended, private: row.private, hides_follows: row.hides_follows,
    follows_complete: row.follows_complete})
