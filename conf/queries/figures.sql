-- What each stage kept and dropped, and how good the models are.
SELECT stage, name, value
FROM metrics
ORDER BY array_position(array('ingest', 'authors', 'sentences', 'counts', 'filter', 'classifier', 'phrases', 'scores'), stage), name
