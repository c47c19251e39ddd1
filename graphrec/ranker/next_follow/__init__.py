"""The next-follow model: whom will this user follow now? It reads the event logs, and no other part."""
