run: {dir: runs/names}
task: {kind: names}
data:
  train: [data/functions.jsonl]
  vocab_size: 4000
  split_names: true
  max_length: 192
model: {kind: lstm, width: 128, layers: 1, dropout: 0.3}
decoder: {kind: transformer, layers: 1, heads: 4, feed_forward: 256, copy: true, label_smoothing: 0.1, length_penalty: 1}
optimizer: {lr: 3.0e-3, warmup_steps: 50, clip_norm: 1.0}
train: {steps: 1000, batch_size: 32}
validation: {every: 500}
log: {every: 100}
