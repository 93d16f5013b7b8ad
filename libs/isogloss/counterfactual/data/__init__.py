"""The benchmark's labelled texts."""
