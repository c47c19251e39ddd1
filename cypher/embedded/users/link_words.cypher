// Joins users to the top words of their tweets.
COPY USES FROM (LOAD FROM $rows UNWIND words AS item RETURN id, item.name, item.count)
