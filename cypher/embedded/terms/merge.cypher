// Adds those Term nodes that are missing.
COPY Term FROM (LOAD FROM $rows WITH name WHERE NOT EXISTS { MATCH (t:Term) WHERE t.name = name } RETURN name)
