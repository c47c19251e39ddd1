// Those of the accounts in $ids, which the index hides, that may now be suggested.
<<unwind("$ids", "id", "c:User")>>
MATCH (c:User {id: id})
WHERE c.departed IS NULL AND coalesce(c.discoverable, true) AND NOT coalesce(c.suspended, false)
    AND NOT coalesce(c.private, false) AND NOT coalesce(c.bot, false)
RETURN id
