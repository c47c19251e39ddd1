// Joins tweets to their tags, listed or in the text.
COPY TAGS FROM (LOAD FROM $rows UNWIND all_tags AS item RETURN id, item.name, item.listed)
