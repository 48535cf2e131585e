# Clone detection from scratch on labelled programs, such as POJ-104's, on two cores.
#   cognate finetune configs/clones.yaml --set data.train=train.jsonl --set data.valid=valid.jsonl
run: {dir: runs/clones}
task: {kind: clones, temperature: 0.02}
data:
  train: [data/variants.jsonl]
  names_alike: true
  vocab_size: 1000
  max_length: 512
model: {kind: lstm, width: 160, layers: 1, pooling: max, dropout: 0.05, embedding_std: 0.2}
optimizer: {lr: 5.0e-3, warmup_steps: 20, clip_norm: 1.0}
train: {steps: 1400, batch_size: 32, micro_batch_tokens: 32768}
validation: {every: 200}
log: {every: 50}
