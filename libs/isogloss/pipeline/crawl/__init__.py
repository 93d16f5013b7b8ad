"""Collecting posts from Reddit, and asking after those that are stored."""
