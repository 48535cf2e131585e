# A small Transformer that learns in under ten minutes on two cores. Point it at your code with
#   cognate pretrain configs/cpu.yaml --set data.train=PATH
run: {dir: runs/cpu}
data:
  train: [data/functions.jsonl]
  subword_alpha: 0  # like dropout, it slows a run that ends before it can overfit
augment: {remove_comments: 0.7, compress: 0.5, reformat: 0.8, hide_name: 0.9, hide_parameters: 0.9, borrow_names: 0.9,
          subsample_lines: 0.9}
model: {kind: transformer, width: 256, layers: 1, heads: 4, feed_forward: 256, pooling: max, dropout: 0}
# A short run needs a short queue and a key encoder that keeps up.
objective: {kind: moco, queue: 2048, momentum: 0.99, temperature: 0.15}
optimizer: {lr: 2.0e-3, warmup_steps: 50, clip_norm: 1.0}
train: {steps: 1200, batch_size: 32}
validation: {every: 250}
checkpoint: {every: 250}
log: {every: 25}
