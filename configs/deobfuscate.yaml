# Pretraining by deobfuscation (DOBF): a decoder recovers hidden names. As the `init` of names.yaml, it hands on the
# encoder and the decoder.
#   cognate pretrain configs/deobfuscate.yaml --set data.train=PATH --set data.valid_fraction=0.02
run: {dir: runs/deobfuscate}
objective: {kind: deobfuscate, one_by_one: true}
data:
  train: [data/functions.jsonl]
  vocab_size: 6000
  split_names: true
  max_length: 224
model: {kind: lstm, width: 128, layers: 1, dropout: 0}
decoder: {kind: transformer, layers: 2, heads: 4, feed_forward: 256, copy: true, selective_read: true,
          max_length: 64, beam: 8, length_penalty: 0.5, block_repeats: 2, consensus: true}
optimizer: {kind: adamw, lr: 3.0e-3, weight_decay: 0.05, warmup_steps: 100, clip_norm: 1.0}
train: {steps: 8000, batch_size: 32}
validation: {every: 2000}
log: {every: 100}
