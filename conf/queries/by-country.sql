-- One expression's usage in each country. Takes --param expression=...
SELECT country, side, occurrences, authors, round(per_million, 1) AS per_million
FROM expression_usage
WHERE expression = lower(:expression)
ORDER BY per_million DESC, country
