# Function names, on two cores. It needs tens of thousands of names; with fewer, start from deobfuscate.yaml's run:
#   cognate finetune configs/names.yaml --set data.train=PATH --set data.valid_fraction=0.05 \
#     --set init=runs/deobfuscate --set data.vocab_size=null
run: {dir: runs/names}
task: {kind: names}
data:
  train: [data/functions.jsonl]
  vocab_size: 6000
  split_names: true
  max_length: 224
model: {kind: lstm, width: 128, layers: 1, dropout: 0.2}
decoder: {kind: transformer, layers: 2, heads: 4, feed_forward: 256, copy: true, label_smoothing: 0.1,
          beam: 64, block_repeats: 2, consensus: true}
optimizer: {lr: 2.0e-3, warmup_steps: 50, clip_norm: 1.0}
train: {steps: 600, batch_size: 32}
validation: {every: 300}
log: {every: 100}
