# Translation from scratch, on two cores. Rows with a `target` are learnt as they are, and the others through denoising
# and back-translation.
#   cognate finetune configs/translate.yaml --set data.train=rows.jsonl --set data.valid=parallel.jsonl
run: {dir: runs/translate}
# Back-translation waits, since its translations teach nothing until the model can write both languages.
task: {kind: translate, denoising: [0:1, 600:1, 1200:0.2], back_translation: [0:0, 600:0, 601:1], word_blank: 0.1}
data:
  train: [data/translations.jsonl]
  vocab_size: 500
  max_length: 96
model: {kind: transformer, width: 64, layers: 2, heads: 4, feed_forward: 128, dropout: 0}
decoder: {max_length: 96, beam: 1}
optimizer: {lr: 3.0e-3, warmup_steps: 100, clip_norm: 1.0}
train: {steps: 1500, batch_size: 32}
validation: {every: 500}
log: {every: 100}
