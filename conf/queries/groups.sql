-- What is most typical of each country or value, against all the others.
SELECT `group`, rank, expression, kind, round(lean, 2) AS lean, q_value, authors, other_authors
FROM expression_groups
WHERE rank <= 30
ORDER BY `group`, rank
