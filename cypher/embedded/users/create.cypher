// Adds User nodes that are known to be new.
COPY User FROM (
    LOAD FROM $rows
    RETURN id, handle, name, bio, location, language, followers, following, posts, last_active, url, bot,
        discoverable, suspended, private, hides_follows, follows_complete
)
