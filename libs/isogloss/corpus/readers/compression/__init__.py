"""Compressed files, opened so that a damaged one is an error."""
