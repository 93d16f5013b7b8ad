"""JSON in its shapes: one object a line, arrays, saved threads and ConvoKit corpora."""
