"""Constituency parsing and the candidate phrases that it yields."""
