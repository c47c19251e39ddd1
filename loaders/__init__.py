"""A loader for each format or service, and the code that they share. Each loader yields graphrec's tables."""
