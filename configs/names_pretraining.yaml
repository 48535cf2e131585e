# Contrastive pretraining of the encoder of deobfuscate.yaml and names.yaml: two spans of one function are a pair.
# Give its run to those as `init`, with data.vocab_size=null.
#   cognate pretrain configs/names_pretraining.yaml --set data.train=PATH
run: {dir: runs/names_pretraining}
objective: {kind: in_batch, temperature: 0.1, positives: {variants: 0, spans: 1}}
data:
  train: [data/functions.jsonl]
  vocab_size: 6000
  split_names: true
  subword_alpha: 0
  max_length: 64
model: {kind: lstm, width: 128, layers: 1, pooling: mean, dropout: 0.1}
optimizer: {lr: 4.0e-3, warmup_steps: 50, clip_norm: 1.0}
train: {steps: 800, batch_size: 64}
log: {every: 100}
