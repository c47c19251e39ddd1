// The stored reasons for which these accounts are suggested.
UNWIND $ids AS wanted
MATCH (b:User {id: wanted})<-[r:SUGGESTED]-(a:User)
RETURN a.id AS user, b.id AS suggestion, r.reason AS reason
