-- Two ways to say one thing: spelling variants and other pairs.
SELECT rank, if(typicality > 0, 'target', 'reference') AS side, expression, counterpart, kind
FROM expression_scores
WHERE counterpart IS NOT NULL AND core = expression
ORDER BY rank
