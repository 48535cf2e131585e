# The Transformer recipe of ContraCode (Jain et al., "Contrastive Code Representation Learning").
# data/README.md says where to get its corpus and tokenizer; name them with
#   --set data.train=CORPUS --set data.tokenizer=FILE.model
run: {dir: runs/contracode_transformer}
data:
  train: [data/variants.jsonl]
  max_length: 1024
  subword_alpha: 0.1
model: {kind: transformer, width: 512, layers: 6, heads: 8, feed_forward: 2048, dropout: 0.1, embedding_std: 1.0}
objective: {kind: moco, queue: 107520, momentum: 0.999, temperature: 0.07}
optimizer: {kind: adam, lr: 1.0e-4, beta1: 0.9, beta2: 0.98, eps: 1.0e-6, schedule: linear, warmup_steps: 5000, decay_steps: 600000}
train: {steps: 600000, batch_size: 96}
