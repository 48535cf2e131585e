run:
  dir: "/example/pretraining"
  seed: 0
  device: "cpu"
  threads: 1
  ranks: 1
  timeout: 600
  attention: "auto"
init: "/example/export"
resume_from: null
data:
  train: ["/example/source"]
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
  subword_alpha: 0.1
  workers: 2
augment:
  hide_docstring: 0.5
  remove_comments: 0.5
  eliminate_dead_code: 0.3
  fold_constants: 0.3
  exchange_loops: 0.3
  invert_branches: 0.3
  swap_operands: 0.3
  reorder_statements: 0.3
  insert_dead_code: 0.3
  upconvert_types: 0.1
  compress: 0.2
  beautify: 0.2
  reformat: 0.5
  hide_name: 0.5
  hide_parameters: 0.8
  borrow_names: 0.5
  rename_variables: 0.4
  mangle_identifiers: 0.4
  subsample_lines: 0.25
model:
  kind: "transformer"
  width: 8
  layers: 1
  heads: 2
  feed_forward: 8
  dropout: 0.1
  pooling: "mean"
  projection: 4
  embedding_std: 0.35355339059327373
  unattended_id: -1
objective:
  kind: "moco"
  queue: 8
  momentum: 0.999
  temperature: 0.07
optimizer:
  kind: "adam"
  lr: 0.001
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
