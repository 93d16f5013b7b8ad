"""One file a method. Each has `load`, and `train` if it learns from a data set."""
