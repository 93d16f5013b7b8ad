"""The bundled parser head, as written by `isogloss train-parser`."""
