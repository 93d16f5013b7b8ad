# The grid of flip rates in docs/reference/counterfactual-results.md.
# Paths are relative to the folder in which the job is started.
extends: laptop
seed: 1

counterfactuals:
  datasets:
    fake: {path: fake_news.csv, drop: '(The New York Times|Breitbart)\s*$', balance: true}
    spam: {path: sms_spam.tsv}
    polarity: {path: polarity, encoding: cp1252}
    fake-published: {path: fake_news.csv, keep_duplicates: true, black_boxes: [forest, mlp]}
    spam-published: {path: spam_as_published.csv, keep_duplicates: true, black_boxes: [forest, mlp]}
    polarity-published: {path: polarity_as_published, keep_duplicates: true, black_boxes: [forest, mlp]}
  methods: [sedc, growing-net, growing-language, polyjuice-stand-in, xspells, cfgan, guided-smallest]
  label_judge: null
  grammar_judge: null
  # Sized for two CPU cores. With more, remove these.
  queries_for: {distilbert: 250, distilbert/xspells: 60, distilbert/guided-smallest: 3000}
