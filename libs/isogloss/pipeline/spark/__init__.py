"""The Spark session, and what every stage does with it."""
