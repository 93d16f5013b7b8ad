-- What the authors' evidence backs, without names, topical expressions or folded phrases.
SELECT rank, expression, round(score, 2) AS score, target_authors, reference_authors, q_value, kind, counterpart
FROM expression_scores
WHERE q_value < 0.05 AND kind != 'name' AND NOT topical AND core = expression
ORDER BY rank
