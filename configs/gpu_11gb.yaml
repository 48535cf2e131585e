# ContraCode's Transformer recipe on a card of 11 GB, such as a 2080 Ti or 1080 Ti.
# The budget changes the micro-batches, and not the batch. See the plan with
#   cognate plan configs/gpu_11gb.yaml --set data.train=CORPUS
run: {dir: runs/gpu_11gb, device: cuda}
data: {train: [data/variants.jsonl]}
model: {embedding_std: 1.0}  # the rest of the recipe is the defaults
train: {steps: 600000, batch_size: 96, memory_budget: 11GB}
