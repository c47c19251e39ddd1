// Adds `follows` rows that are known to be new.
COPY FOLLOWS FROM $rows
