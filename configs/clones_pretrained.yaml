# Clone detection from a few labels, starting from the model that configs/clones_pretraining.yaml makes, or from any
# other in `init`. A few hundred rows are soon learnt by heart; with thousands, raise train.steps.
#   cognate finetune configs/clones_pretrained.yaml --set data.train=train.jsonl --set data.valid=valid.jsonl
run: {dir: runs/clones_pretrained}
init: runs/clones_pretraining
task: {kind: clones, temperature: 0.02}
data:
  train: [data/variants.jsonl]
model: {dropout: 0.2}
optimizer: {lr: 3.0e-3, warmup_steps: 5, clip_norm: 1.0}  # for a released Transformer, try 5.0e-5
train: {steps: 120, batch_size: 32, micro_batch_tokens: 32768}
validation: {every: 40}
log: {every: 10}
