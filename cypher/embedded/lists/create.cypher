// Adds List nodes that are known to be new.
COPY List FROM (LOAD FROM $rows RETURN id, name, description)
