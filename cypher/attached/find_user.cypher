// The accounts that a typed name may mean: by id, or by a handle in a spelling that the site's index can find.
UNWIND [$typed, $stored, $bare] AS id
MATCH (u:User {id: id})
RETURN id, u.handle AS handle, false AS by_handle
<% if has_handles %>
UNION ALL
MATCH (u:User) WHERE u.stored_handle IN [$bare, '@' + $bare, $folded]
RETURN u.id AS id, u.handle AS handle, true AS by_handle
<% endif %>
