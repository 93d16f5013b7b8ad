-- The 25 most typical expressions of each side, with phrases folded under their cores.
WITH placed AS (
  SELECT *, row_number() OVER (PARTITION BY typicality > 0 ORDER BY abs(typicality) DESC, rank) AS place
  FROM expression_scores
  WHERE core = expression
)
SELECT if(typicality > 0, 'target', 'reference') AS side, rank, expression, round(score, 2) AS score,
  target_authors, reference_authors, q_value, kind, counterpart
FROM placed
WHERE place <= 25
ORDER BY side DESC, place
