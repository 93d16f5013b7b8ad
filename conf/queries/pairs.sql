-- Two ways to say one thing, the best pair first.
SELECT rank, target_expression, reference_expression, kind, round(log_odds, 2) AS log_odds, q_value
FROM expression_pairs
ORDER BY rank
