"""Reading posts, resolving flair and cutting text into sentences."""
