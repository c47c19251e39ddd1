// Adds `list_members` rows that are known to be new.
COPY MEMBER_OF FROM (LOAD FROM $rows RETURN user, list)
