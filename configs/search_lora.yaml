# Text-to-code search from a ModernBERT embedder, by LoRA. Any other model with rotary positions can be the `init`.
#   cognate finetune configs/search_lora.yaml --set data.train=train.jsonl --set data.valid=valid.jsonl
run: {dir: runs/search_lora}
init: hf:ibm-granite/granite-embedding-small-english-r2
lora: {rank: 16}
task: {kind: search, hard_negatives: 0, temperature: 0.02}
data:
  train: [data/docstrings.jsonl]
  max_length: 256
optimizer: {kind: adamw, lr: 3.0e-4, warmup_steps: 10, clip_norm: 1.0}
train: {steps: 100, batch_size: 32}
validation: {every: 50}
checkpoint: {every: 50}
