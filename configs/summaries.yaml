# Summaries of functions from scratch, with an LSTM and a Transformer decoder that can copy, on two cores.
#   cognate finetune configs/summaries.yaml --set data.train=train.jsonl --set data.valid=valid.jsonl
run: {dir: runs/summaries}
task: {kind: summaries}
data:
  train: [data/docstrings.jsonl]
  vocab_size: 6000
  split_names: true
  max_length: 96
model: {kind: lstm, width: 128, layers: 1, dropout: 0.2}
decoder: {kind: transformer, layers: 1, heads: 4, feed_forward: 256, copy: true, label_smoothing: 0.1, max_length: 32,
          beam: 10, length_penalty: 1, block_repeats: 2, consensus: true}
optimizer: {lr: 3.0e-3, warmup_steps: 50, clip_norm: 1.0}
train: {steps: 3000, batch_size: 32}
validation: {every: 1000}
log: {every: 100}
