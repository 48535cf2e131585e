# Adapts a small released model to one code base, for search. It takes under 10 minutes and 2 GB on two cores.
#   cognate finetune configs/adapt.yaml --set data.train=path/to/repository
run: {dir: runs/adapt}
init: hf:ibm-granite/granite-embedding-30m-english
task: {kind: search, hard_negatives: 0, temperature: 0.03, rotate: true}
data:
  pairs: [docs, names, commits]
  batch_by: file
  valid_fraction: 0.15
  train_length: 96
model: {dropout: 0}
optimizer: {kind: adamw, lr: 1.5e-4, warmup_steps: 10, clip_norm: 1.0}
train: {steps: 260, max_epochs: 3, batch_tokens: 3000, micro_batch_tokens: 4096, memory_budget: 2GB}
validation: {every: 130, examples: 600, keep_start: true}
checkpoint: {keep: 1}
