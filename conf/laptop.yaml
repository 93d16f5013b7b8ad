# The default profile: small encoders that a CPU can train. docs/reference/settings.md explains each key.
seed: 0
language: en

input:
  text_column: null
  author_column: null
  id_column: null
  parent_column: null
  thread_column: null
  time_column: null
  title_column: null
  selftext_column: null
  subreddit_column: null
  flair_column: null
  css_class_column: null
  richtext_column: null
  encoding: utf-8-sig
  encodings: {}
  markdown: null
  day_first: null
  max_reject_share: 0.05
  max_drop_share: 0.5

groups:
  by: flair_country
  column: null
  target: {name: US, values: [US]}
  reference: {name: GB/CA/AU, values: [GB, CA, AU]}
  subreddits: []
  flair_rules: null
  control: null

crawl:
  subreddits: []
  max_threads: 1000
  max_authors: 2000
  max_rechecks: 600000
  commit_seconds: 120

sentences:
  min_words: 3
  max_words: 100
  max_per_author: 2000
  max_author_share: 0.01
  holdout_share: 0.1

filter:
  encoder: sentence-transformers/all-MiniLM-L6-v2
  layers: 2
  max_sentences: 200000
  epochs: 1
  min_steps: 300
  batch_size: 64
  learning_rate: 2e-4
  embedding_rate: 7e-4
  dropout: false
  max_tokens: 128
  alpha: 0.6
  binary_share: 0.9
  neutral_share: 0.7
  use_internationality: true

classifier:
  encoder: null
  epochs: 0.5
  min_steps: 100
  batch_size: 64
  learning_rate: 5e-5
  embedding_rate: 2e-4
  dropout: false
  max_tokens: 128
  most_hidden: 1
  with_ngrams: true

phrases:
  candidates: counts
  max_sentences: 12000
  method: parser
  parser: bundled
  max_ngram: 5

scoring:
  mode: budget
  min_count: 5
  min_authors: 3
  max_runs: 200000
  budget: 24
  middle_budget: 3
  contexts: 20
  sampler: bigrams
  window: 10
  resample_share: 0.2

findings:
  encoder: sentence-transformers/all-MiniLM-L6-v2
  masked_model: distilbert/distilbert-base-uncased
  entailment_model: cross-encoder/nli-deberta-v3-xsmall
  max_sense_words: 4000
  max_pair_terms: 4000

counterfactuals:
  datasets: {}
  black_boxes: [forest, mlp, distilbert]
  methods: [sedc, growing-net, growing-language, polyjuice, xspells, cfgan, guided]
  texts: 100
  test_share: 0.3
  max_queries: 50000
  queries_for: {}
  max_seconds: 60
  count: 1
  max_training_seconds: 7200
  features: tfidf
  transformer: distilbert/distilbert-base-uncased
  wordnet: null
  masked_model: distilbert/distilbert-base-uncased
  encoder: sentence-transformers/all-MiniLM-L6-v2
  fluency_model: distilbert/distilgpt2
  polyjuice: uw-hai/polyjuice
  judging_model: openai-community/gpt2
  judging_encoder: sentence-transformers/all-MiniLM-L6-v2
  label_judge: facebook/bart-large-mnli
  grammar_judge: google-t5/t5-base
  textattack_python: null
  transformer_steps: 100
  stand_in_steps: 120
  vae_steps: 500
  gan_steps: 100

runtime:
  device: auto
  precision: auto
  cores: null
  partitions: null
  batch_tokens: null
  training_processes: 1
  checkpoint_seconds: 300

spark: {}

# What stands in place of the above where `language` is not English.
other_languages:
  counterfactuals:
    masked_model: distilbert/distilbert-base-multilingual-cased
  filter:
    encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  phrases:
    method: counts
  findings:
    encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    masked_model: distilbert/distilbert-base-multilingual-cased
    entailment_model: MoritzLaurer/mDeBERTa-v3-base-mnli-xnli
