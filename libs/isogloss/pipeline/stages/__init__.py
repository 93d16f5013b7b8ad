"""The seven stages of the main job, one a file."""
