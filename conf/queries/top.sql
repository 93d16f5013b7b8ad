-- The 25 most typical wordings of each side and then its names, with phrases folded under their cores.
WITH placed AS (
  SELECT *, row_number() OVER (PARTITION BY typicality > 0, kind = 'name' ORDER BY if(typicality > 0, rank, -rank)) AS place
  FROM expression_scores
  WHERE core = expression
)
SELECT if(typicality > 0, 'target', 'reference') AS side, rank, expression, round(score, 2) AS score,
  target_authors, reference_authors, q_value, kind, counterpart
FROM placed
WHERE place <= 25
ORDER BY side DESC, kind = 'name', place
