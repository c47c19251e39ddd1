// Adds `user_tags` rows that are known to be new.
COPY TAGGED FROM $rows (from='User', to='Tag')
