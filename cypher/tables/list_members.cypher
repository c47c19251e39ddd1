// The `list_members` rows of these lists.
<<unwind("$ids", "wanted", "l:List")>>
MATCH (l:List {id: wanted})<-[:MEMBER_OF]-(u:User)
RETURN l.id AS list, u.id AS user
