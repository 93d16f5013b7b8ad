"""What counts as a whole word, for phrases, for the sampler and for counting alike."""

import re

WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
# Endings that leave a word in front of them, as in "Sam's". Valid in Python's and in Java's patterns.
CLITIC = r"(?:s|m|d|ll|re|ve)\b"
