"""The classifier that is explained: naming, loading, training and querying it."""
