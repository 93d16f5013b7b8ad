"""Profiles, flair rules and Spark properties, shipped as `isogloss.conf`."""
