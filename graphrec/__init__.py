"""Who-to-follow suggestions, each with its reason."""
