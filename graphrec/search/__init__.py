"""Full-text search over posts, bios, tags and lists, and the keywords of each account."""
