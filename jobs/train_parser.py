"""Trains a parser head on one machine, with the arguments of `isogloss train-parser`."""

import sys

from isogloss.cli import main

if __name__ == "__main__":
    main(["train-parser", *sys.argv[1:]])
