"""Crawlers. A service reads one page at a time; the rest is shared and knows no service."""
