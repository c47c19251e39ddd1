// The labels of ours that this database already uses.
CALL db.labels() YIELD label
WHERE label IN ['User', 'Tweet', 'Tag', 'List', 'Term', 'Forgotten']
RETURN label ORDER BY label
