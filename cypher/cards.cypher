// The present state of the accounts in $ids: `finalists`, for when their connectors and terms are not needed.
<<unwind("$ids", "id", "c:User")>>
MATCH (c:User {id: id}) WHERE c.departed IS NULL
RETURN id, 'card' AS kind, c.attributes AS attributes, [c.handle, c.name, c.url, c.bio] AS names,
    [c.bot, c.discoverable, c.suspended, c.private, c.hides_follows] AS flags
