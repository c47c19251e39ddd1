// The accounts with this handle in any letter case. It takes a scan, so `find_user` goes first.
MATCH (u:User) WHERE toLower(u.handle) IN [$folded, '@' + $folded]
RETURN u.id AS id, u.handle AS handle, true AS by_handle
