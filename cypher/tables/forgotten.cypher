// The `forgotten` rows with these hashes.
UNWIND $ids AS wanted
MATCH (f:Forgotten {hash: wanted})
RETURN f.hash AS hash
