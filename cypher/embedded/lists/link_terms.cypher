// Joins lists to the terms they lend their members.
COPY LENDS FROM (LOAD FROM $rows UNWIND terms AS item RETURN id, item)
