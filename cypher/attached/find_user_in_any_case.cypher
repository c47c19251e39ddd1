// The accounts with this handle in any letter case. It takes a scan, so `find_user` goes first.
<% if has_handles %>
MATCH (u:User) WHERE toLower(u.handle) IN [$folded, '@' + $folded]
<% else %>
MATCH (u:User) WHERE false
<% endif %>
RETURN u.id AS id, u.handle AS handle, true AS by_handle
