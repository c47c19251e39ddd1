"""One module a format or service; each yields tables."""
