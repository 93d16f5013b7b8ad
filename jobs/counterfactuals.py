"""Runs the counterfactual benchmark, with the arguments of `isogloss counterfactuals`."""

import sys

from isogloss.cli import main

if __name__ == "__main__":
    main(["counterfactuals", *sys.argv[1:]])
