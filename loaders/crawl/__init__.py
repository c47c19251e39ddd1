"""Crawlers. Each service's module reads single pages; planning, scheduling and resuming are shared."""
