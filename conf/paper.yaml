# The models of Watanabe, Murawaki and Kurohashi (2023). They need GPUs to finish in useful time.
extends: laptop

filter:
  encoder: google-bert/bert-base-cased
  batch_size: 256
  learning_rate: 3e-5
  dropout: true

classifier:
  encoder: google-bert/bert-base-cased
  batch_size: 256
  learning_rate: 3e-5
  dropout: true

phrases:
  parser: benepar_en3

scoring:
  sampler: google-bert/bert-base-cased
