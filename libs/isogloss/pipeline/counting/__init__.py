"""Counting runs of words in all sentences, with no model."""
