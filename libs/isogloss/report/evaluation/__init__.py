"""`isogloss evaluate`: judging rankings on a gold list."""
