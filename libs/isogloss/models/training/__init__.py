"""Tuning a model: the loop, its losses and its optimizers."""
