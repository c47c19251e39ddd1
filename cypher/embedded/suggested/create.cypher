// Adds `suggested` rows that are known to be new.
COPY SUGGESTED FROM $rows
