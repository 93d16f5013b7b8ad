-- Expressions that live in one subreddit or one week.
SELECT topic, count(*) AS expressions, array_join(slice(array_sort(collect_list(expression)), 1, 10), ', ') AS such_as
FROM expression_scores
WHERE topical AND core = expression
GROUP BY topic
ORDER BY expressions DESC, topic
