# The models of Watanabe, Murawaki and Kurohashi (2023). They need GPUs to finish in useful time.
extends: laptop

groups:
  control: none

filter:
  encoder: google-bert/bert-base-cased
  layers: null
  max_sentences: null
  binary_share: 0.5
  batch_size: 256
  learning_rate: 3e-5
  embedding_rate: null
  dropout: true

classifier:
  encoder: google-bert/bert-base-cased
  epochs: 1
  batch_size: 256
  learning_rate: 3e-5
  embedding_rate: null
  dropout: true
  with_ngrams: false

phrases:
  candidates: kept
  parser: benepar_en3

scoring:
  min_count: 10
  middle_budget: null
  sampler: google-bert/bert-base-cased

other_languages:
  filter:
    encoder: google-bert/bert-base-multilingual-cased
  classifier:
    encoder: google-bert/bert-base-multilingual-cased
  phrases:
    candidates: counts
  scoring:
    sampler: google-bert/bert-base-multilingual-cased
