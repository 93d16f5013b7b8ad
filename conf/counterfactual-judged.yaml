# The judged runs of docs/reference/counterfactual-results.md.
# Paths are relative to the folder in which the job is started.
extends: laptop
seed: 1

counterfactuals:
  datasets:
    polarity: {path: polarity, encoding: cp1252, hypothesis: 'This review is {}.'}
    imdb: {path: imdb/reviews.csv, edited_column: edited_by_people, hypothesis: 'This review is {}.', texts: 50}
  black_boxes: [distilbert/distilbert-base-uncased-finetuned-sst-2-english]
  methods: [guided, guided-smallest, pwws, people]
