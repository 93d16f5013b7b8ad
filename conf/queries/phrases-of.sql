-- The phrases that are folded under a core. Takes --param expression=...
SELECT rank, expression, round(score, 2) AS score, occurrences
FROM expression_scores
WHERE core = lower(:expression) AND expression != core
ORDER BY rank
