"""Taking posts out of a workspace, and keeping them out."""
