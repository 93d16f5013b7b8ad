"""Sentence classifiers: losses, training, batched inference and the choice of device."""
