"""Brings a workspace up to date as far as `counts`, with the arguments of `isogloss run`."""

import sys

from isogloss.cli import main

if __name__ == "__main__":
    main(["run", "--until", "counts", *sys.argv[1:]])
