// Joins users to the hashtags of their bios.
COPY BIO_TAGS FROM (LOAD FROM $rows UNWIND bio_tags AS item RETURN id, item)
