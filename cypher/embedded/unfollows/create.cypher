// Adds `unfollows` rows that are known to be new.
COPY UNFOLLOWED FROM $rows
