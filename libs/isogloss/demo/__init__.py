"""A generated corpus with known answers."""
