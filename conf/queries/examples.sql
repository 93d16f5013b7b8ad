-- Up to 50 kept sentences that hold an expression. Takes --param expression=...
SELECT DISTINCT side, sentence_id, text
FROM phrases JOIN sentences USING (sentence_id)
WHERE expression = lower(:expression)
ORDER BY xxhash64(sentence_id)
LIMIT 50
