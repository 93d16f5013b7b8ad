"""A study's folder: what is in it, who may write to it, and its format. No Spark."""
