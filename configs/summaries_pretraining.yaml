# Contrastive pretraining of the encoder of summaries.yaml: a function and its docstring are a pair. Give its run to
# that as `init`, with data.vocab_size=null.
#   cognate finetune configs/summaries_pretraining.yaml --set data.train=train.jsonl
run: {dir: runs/summaries_pretraining}
task: {kind: search}
data:
  train: [data/docstrings.jsonl]
  vocab_size: 6000
  split_names: true
  max_length: 96
model: {kind: lstm, width: 128, layers: 1, pooling: mean, dropout: 0.1}
optimizer: {lr: 4.0e-3, warmup_steps: 50, clip_norm: 1.0}
train: {steps: 800, batch_size: 64}
log: {every: 100}
