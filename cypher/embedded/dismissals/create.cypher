// Adds `dismissals` rows that are known to be new.
COPY DISMISSED FROM $rows
