// Adds `mutes` rows that are known to be new.
COPY MUTES FROM $rows
