"""Parsers that turn files and data frames into raw tables."""
