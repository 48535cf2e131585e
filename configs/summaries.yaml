run: {dir: runs/summaries}
task: {kind: summaries}
data:
  train: [data/docstrings.jsonl]
  vocab_size: 4000
  split_names: true
  max_length: 96
model: {kind: lstm, width: 128, layers: 1, dropout: 0.2}
decoder: {kind: transformer, layers: 1, heads: 4, feed_forward: 256, max_length: 32, copy: true, label_smoothing: 0.1}
optimizer: {lr: 3.0e-3, warmup_steps: 50, clip_norm: 1.0}
train: {steps: 2000, batch_size: 32}
validation: {every: 500}
log: {every: 100}
