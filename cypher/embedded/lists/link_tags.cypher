// Joins lists to their tags.
COPY TAGGED FROM (LOAD FROM $rows UNWIND tags AS item RETURN id, item, CAST(NULL AS DOUBLE))
    (from='List', to='Tag')
