// Joins tweets to their authors.
COPY POSTS FROM (LOAD FROM $rows WHERE author IS NOT NULL RETURN author, id)
