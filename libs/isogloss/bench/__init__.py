"""Side-by-side timings: each figure is a ratio measured within one run."""
