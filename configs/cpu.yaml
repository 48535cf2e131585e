# A small Transformer that learns in under ten minutes on two cores. Point it at your code with
#   cognate pretrain configs/cpu.yaml --set data.train=PATH
run: {dir: runs/cpu}
data:
  train: [data/functions.jsonl]
  vocab_size: 4000
  max_length: 512
  subword_alpha: 0.5
model: {kind: transformer, width: 128, layers: 2, heads: 2, dropout: 0.1}
# A short run needs a short queue and a key encoder that keeps up.
objective: {kind: moco, queue: 2048, momentum: 0.99, temperature: 0.07}
optimizer: {lr: 2.0e-3, warmup_steps: 50, clip_norm: 1.0}
train: {steps: 1000, batch_size: 32}
validation: {every: 250}
checkpoint: {every: 250}
log: {every: 25}
