-- Up to 50 sentences that hold an expression. Takes --param expression=...
SELECT side, sentence_id, text
FROM sentences
WHERE contains(lower(text), lower(:expression))
  AND regexp_like(
    lower(text),
    '(?<![\\p{L}\\p{N}])' || regexp_replace(lower(:expression), '(\\p{Punct})', '\\\\$1') || '(?![\\p{L}\\p{N}])'
  )
ORDER BY xxhash64(sentence_id)
LIMIT 50
