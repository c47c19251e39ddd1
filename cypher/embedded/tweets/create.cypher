// Adds Tweet nodes that are known to be new.
COPY Tweet FROM (LOAD FROM $rows RETURN id, text, created_at, language)
