// Joins lists to their owners.
COPY OWNS FROM (LOAD FROM $rows WHERE owner IS NOT NULL RETURN owner, id)
