"""The parts of `isogloss bench` that need Spark."""
