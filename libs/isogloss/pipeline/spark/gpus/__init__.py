"""Sharing the GPUs of one machine among its workers, which Spark does not do in local mode."""
