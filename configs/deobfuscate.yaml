run: {dir: runs/deobfuscate}
objective: {kind: deobfuscate}
data:
  train: [data/functions.jsonl]
  vocab_size: 4000
  split_names: true
  max_length: 256
model: {kind: lstm, width: 128, layers: 1, dropout: 0.1}
decoder: {kind: transformer, layers: 2, heads: 4, feed_forward: 256, max_length: 64, beam: 1, copy: true}
optimizer: {lr: 3.0e-3, warmup_steps: 100, clip_norm: 1.0}
train: {steps: 2000, batch_size: 32}
validation: {every: 500}
log: {every: 100}
