"""Two ways to say one thing, of which each side prefers its own."""
