"""Saved SQL, for `isogloss sql --saved`."""
