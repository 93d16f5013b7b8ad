"""From a flair to a country."""
