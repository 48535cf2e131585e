# Pretraining with no labels for zero-shot clone detection, on two cores.
#   cognate pretrain configs/rewrites.yaml --set data.train=PATH
run: {dir: runs/rewrites}
data:
  train: [data/functions.jsonl]
  names_alike: true
  vocab_size: 4000
  max_length: 768
  subword_alpha: 0
  shuffle: false  # neighbours in a corpus are alike, and so make hard negatives
augment: {compress: 0.5, hide_name: 0.9, invert_branches: 0.5, swap_operands: 0.5, subsample_lines: 0.1}
# With a projection head, the pooled vector would be free to keep a program's style.
model: {kind: lstm, width: 192, layers: 1, pooling: max, projection: 0, dropout: 0, embedding_std: 0.2}
objective: {kind: in_batch, temperature: 0.1}
optimizer: {lr: 5.0e-3, warmup_steps: 20, clip_norm: 1.0}
train: {steps: 1800, batch_size: 32, micro_batch_tokens: 32768}
log: {every: 50}
