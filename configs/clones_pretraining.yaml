# Clone detection with no labels, on two cores. It suits a corpus in which many programs do the same job, such as
# POJ-104. configs/clones_pretrained.yaml goes on from it.
#   cognate pretrain configs/clones_pretraining.yaml --set data.train=train.jsonl
run: {dir: runs/clones_pretraining}
data:
  train: [data/variants.jsonl]
  names_alike: true
  vocab_size: 1000
  max_length: 384
  subword_alpha: 0
model: {kind: lstm, width: 256, layers: 1, pooling: max, projection: 0, dropout: 0.05, embedding_std: 0.12}
objective: {kind: in_batch, temperature: 0.025, positives: {neighbours: 1}, mining: {resolution: 4}}
optimizer: {lr: 4.0e-3, warmup_steps: 20, clip_norm: 1.0}
train: {steps: 1000, batch_size: 32, micro_batch_tokens: 32768}
checkpoint: {every: 500}
log: {every: 50}
