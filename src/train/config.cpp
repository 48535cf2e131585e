#include "train/config.h"

#include <ATen/Parallel.h>

#include <filesystem>

#include "models/kinds.h"

namespace cognate::train {

void RunOptions::declare(Section section) {
  section.add("dir", &dir, "The run folder. It must not hold a run already.").path().fixed();
  section.add("seed", &seed, "Decides the initial weights, the order, the views and dropout.").range(0).fixed();
  section.add("device", &device, "This version trains on the CPU only.").choices({"auto", "cpu"});
  section.add("threads", &threads, "Compute threads; `auto` is one for each core. Another number rounds differently.")
      .range(1, 1024);
  section.add("ranks", &ranks, "This version trains in one process only.").range(1, 1);
}

void TrainOptions::declare(Section section) {
  section.add("steps", &steps, "How many updates to make; `auto` is 1,000 unless `epochs` is given.").range(1, 1e12);
  section.add("epochs", &epochs, "Instead of `steps`. The corpus is then read through before the first step.")
      .range(1, 1e6)
      .instead_of("steps");
  section.add("batch_size", &batch_size, "Examples in one step.").range(1, 1 << 20);
  section
      .add("micro_batch_tokens", &micro_batch_tokens,
           "Tokens in one forward and backward pass. It sets the memory needed, and changes the result only by "
           "rounding. `auto` is 2,048 for the Transformer and 8,192 for the LSTM.")
      .range(1);
  section.add("memory_budget", &memory_budget, "This version takes no budget; use `micro_batch_tokens`.")
      .choices({"auto"});
  section.add("gradient_checkpointing", &gradient_checkpointing, "This version recomputes no layer.")
      .choices({"auto", "false"});
  section.add("precision", &precision, "This version computes in fp32 only.").choices({"auto", "fp32"});
}

void ValidationOptions::declare(Section section) {
  section.add("every", &every, "Steps between scores on the held-out data, which is also scored first and last.")
      .range(1);
  section.add("examples", &examples, "The most held-out examples to score.").range(2, 100'000);
}

void CheckpointOptions::declare(Section section) {
  section.add("every", &every, "Steps between checkpoints. The last step is always saved.").range(1);
  section.add("keep", &keep, "How many of the newest checkpoints to keep.").range(1);
}

void LogOptions::declare(Section section) {
  section.add("every", &every, "Steps between lines of the log and of `metrics.jsonl`.").range(1);
}

Options Config::table() {
  Options options;
  run.declare(options.section("run"));
  options.section("")
      .add("init", &init, "A model to take the weights, architecture and tokenizer from. The step count starts at 0.")
      .path()
      .fixed();
  data.declare(options.section("data"));
  augment.declare(options.section("augment"));
  model.declare(options.section("model"));
  objective.declare(options.section("objective"));
  optimizer.declare(options.section("optimizer"));
  train.declare(options.section("train"));
  validation.declare(options.section("validation"));
  checkpoint.declare(options.section("checkpoint"));
  log.declare(options.section("log"));
  return options;
}

void Config::resolve() {
  model.resolve();
  run.dir = std::filesystem::absolute(run.dir).string();
  if (!run.threads) run.threads = at::get_num_threads();
  if (!train.steps && !train.epochs) train.steps = 1000;
  if (!train.micro_batch_tokens) train.micro_batch_tokens = models::encoder_kind(model.kind).micro_batch_tokens;
}

std::string Config::to_yaml() const { return Config(*this).table().to_yaml(); }

}  // namespace cognate::train
