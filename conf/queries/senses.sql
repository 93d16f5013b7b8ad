-- Words whose senses lean apart, the surest first.
SELECT expression, sense, round(lean, 2) AS lean, target_authors, reference_authors, q_value, example
FROM expression_senses
ORDER BY q_value, expression, lean DESC
