// Adds `blocks` rows that are known to be new.
COPY BLOCKS FROM $rows
