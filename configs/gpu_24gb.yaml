# ContraCode's Transformer recipe on a card of 24 GB, such as a 3090, 4090 or A10.
# The budget changes the micro-batches, and not the batch. See the plan with
#   cognate plan configs/gpu_24gb.yaml --set data.train=CORPUS
run: {dir: runs/gpu_24gb, device: cuda}
data: {train: [data/variants.jsonl]}
model: {embedding_std: 1.0}  # the rest of the recipe is the defaults
train: {steps: 600000, batch_size: 96, memory_budget: 24GB}
