run:
  dir: "/example/search"
  seed: 0
  device: "cpu"
  threads: 1
  ranks: 1
  timeout: 600
  attention: "auto"
init: "/example/export"
data:
  train: ["/example/rows.jsonl"]
  weights: []
  valid: []
  valid_fraction: 0.0
  split_by: "file"
  drop_duplicates: false
  language: null
  whole_files: false
  include_ignored: false
  include_vendored: false
  include_minified: false
  tokenizer: null
  vocab_size: "auto"
  max_length: 48
  shuffle: true
  subword_alpha: 0.0
  workers: 2
model:
  kind: "transformer"
  width: 8
  layers: 1
  heads: 2
  feed_forward: 8
  dropout: 0.1
  pooling: "mean"
  projection: 0
  embedding_std: 0.35355339059327373
  unattended_id: -1
task:
  kind: "search"
  freeze_encoder: false
  augment: 0.0
  temperature: 0.05
  hard_negatives: 1
optimizer:
  kind: "adam"
  lr: 0.001
  encoder_lr: "auto"
  beta1: 0.9
  beta2: 0.98
  eps: 1.0e-06
  weight_decay: 0.0
  clip_norm: 0.0
  schedule: "constant"
  warmup_steps: 0
train:
  steps: 2
  epochs: "auto"
  batch_size: 4
  batch_tokens: "auto"
  memory_budget: "auto"
  micro_batch_tokens: "auto"
  gradient_checkpointing: "auto"
  precision: "auto"
  loss_scale: "auto"
  loss_scale_window: "auto"
validation:
  every: 1000
  examples: 500
  patience: 0
checkpoint:
  every: 1000
  keep: 3
log:
  every: 1
