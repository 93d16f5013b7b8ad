"""`isogloss check`: marking and rewriting a draft."""
