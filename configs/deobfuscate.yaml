# Pretraining by deobfuscation (DOBF): a decoder recovers hidden names. As the `init` of names.yaml, it hands on the
# encoder and the decoder.
#   cognate pretrain configs/deobfuscate.yaml --set data.train=PATH --set data.valid_fraction=0.02
run: {dir: runs/deobfuscate}
objective: {kind: deobfuscate}
data:
  train: [data/functions.jsonl]
  vocab_size: 6000
  split_names: true
  max_length: 224
model: {kind: lstm, width: 128, layers: 1, dropout: 0.1}
decoder: {kind: transformer, layers: 2, heads: 4, feed_forward: 256, copy: true, max_length: 64, beam: 1}
optimizer: {lr: 4.0e-3, warmup_steps: 100, clip_norm: 1.0}
train: {steps: 4500, batch_size: 32}
validation: {every: 1000}
log: {every: 100}
