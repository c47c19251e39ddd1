// Adds those Tag nodes that are missing.
COPY Tag FROM (LOAD FROM $rows WITH name WHERE NOT EXISTS { MATCH (t:Tag) WHERE t.name = name } RETURN name)
