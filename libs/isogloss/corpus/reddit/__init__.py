"""Reddit's API, through PRAW."""
