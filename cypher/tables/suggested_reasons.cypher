// The stored reasons for which these accounts are suggested.
<<unwind("$ids", "wanted", "b:User")>>
MATCH (b:User {id: wanted})<-[r:SUGGESTED]-(a:User)
RETURN a.id AS user, b.id AS suggestion, r.reason AS reason, r.evidence AS evidence
