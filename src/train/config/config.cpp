#include "train/config/config.h"

#include <filesystem>

#include "train/config/task_config.h"

namespace cognate::train {

void RunOptions::declare(Section section) {
  section.add("dir", &dir, "The run folder. It must not hold a run already.").path().fixed();
  section.add("seed", &seed, "Decides the initial weights, the order, the views and dropout.").range(0).fixed();
  section.add("device", &device, "`auto` is a GPU if the build and the machine have one.")
      .choices({"auto", "cpu", "cuda"});
  section
      .add("threads", &threads,
           "Compute threads; `auto` shares the cores among the ranks. Another number rounds differently.")
      .range(1, 1024);
  section
      .add("ranks", &ranks,
           "Processes to start on this host; `auto` is one for each GPU. A launcher's own number wins.")
      .range(1, 1024);
  section.add("timeout", &timeout, "Seconds that a rank waits for the others before it ends the job.").range(1, 1e6);
  section
      .add("attention", &attention,
           "`efficient` makes a GPU use the memory-efficient kernel where flash attention would run.")
      .choices({"auto", "efficient"});
  section
      .add("collectives", &collectives, "`always` sends even a single rank's sums through NCCL or Gloo, to test them.")
      .choices({"auto", "always"});
}

void TrainOptions::declare(Section section) {
  section.add("steps", &steps, "How many updates to make; `auto` is 1,000 unless `epochs` is given.").range(1, 1e12);
  section.add("epochs", &epochs, "Instead of `steps`. The corpus is then read through before the first step.")
      .range(1, 1e6)
      .instead_of("steps");
  section.add("max_epochs", &max_epochs, "On a small corpus, lowers `steps` to this many epochs. `auto` is no limit.")
      .range(1, 1e6)
      .instead_of("epochs");
  section
      .add("batch_size", &batch_size,
           "Examples in one step, over all ranks; `auto` is 96 unless `batch_tokens` is given.")
      .range(1, 1 << 20);
  section
      .add("batch_tokens", &batch_tokens, "Instead of `batch_size`: the mean number of tokens in a step, in all views.")
      .range(1, 1 << 28)
      .instead_of("batch_size");
  section
      .add("memory_budget", &memory_budget,
           "What one rank may take: a GPU's memory with the CUDA context, or resident memory on the CPU. `auto` is "
           "what is free.")
      .range(1e6)
      .bytes();
  section
      .add("micro_batch_tokens", &micro_batch_tokens,
           "Tokens in one forward and backward pass. It changes only rounding, and on a GPU attention's dropout masks. "
           "`auto` leaves it to the planner.")
      .range(1);
  section
      .add("gradient_checkpointing", &gradient_checkpointing,
           "How many layers are recomputed in the backward pass; `true` is all. `auto` leaves it to the planner.")
      .range(0, 256)
      .all_or_none();
  section
      .add("precision", &precision,
           "Of matrix products. `auto` is fp32 on the CPU and before Volta, bf16 from Ampere on except for the LSTM, "
           "and "
           "otherwise fp16.")
      .choices({"auto", "fp32", "fp16", "bf16"});
  section
      .add("loss_scale", &loss_scale,
           "The loss scale of fp16 at the start, or from a change on resume; `auto` is 65,536.")
      .range(1, 1e30)
      .only_for("precision", {"fp16", "auto"});
  section
      .add("loss_scale_window", &loss_scale_window,
           "Steps without overflow after which the scale doubles; `auto` is 2,000.")
      .range(1)
      .only_for("precision", {"fp16", "auto"});
}

void ValidationOptions::declare(Section section) {
  section.add("every", &every, "Steps between scores on the held-out data, which is also scored first and last.")
      .range(1);
  section.add("examples", &examples, "The most held-out examples to score.").range(2, 100'000);
  section
      .add("patience", &patience,
           "Ends the run after this many scores in a row that are no better than the best; 0 is never.")
      .range(0);
  section
      .add("keep_start", &keep_start,
           "Saves the starting model as step 0, which is `best` until a step beats it. The run ends with a table.")
      .fixed();
}

void CheckpointOptions::declare(Section section) {
  section
      .add("every", &every,
           "Steps between checkpoints. The last step is always saved, and in fine-tuning the best too.")
      .range(1);
  section.add("keep", &keep, "How many of the newest checkpoints to keep.").range(1);
}

void LogOptions::declare(Section section) {
  section.add("every", &every, "Steps between lines of the log and of `metrics.jsonl`.").range(1);
  section.add("profile", &profile, "Records five steps from this one on in `profile.json`, a Chrome trace; 0 is none.")
      .range(0);
}

Options Config::table() {
  Options options;
  run.declare(options.section("run"));
  options.section("")
      .add("init", &init, "A model to take the weights, architecture and tokenizer from. The step count starts at 0.")
      .path()
      .fixed();
  options.section("")
      .add("resume_from", &resume_from,
           "A pretraining checkpoint of ContraCode's to go on from, with its step count and its state. "
           "`cognate resume FILE.pth --config CONFIG` sets it.")
      .path()
      .fixed();
  data.declare(options.section("data"));
  augment.declare(options.section("augment"));
  model.declare(options.section("model"));
  model.lora.declare(options.section("lora"));
  task.declare(options);
  optimizer.declare(options.section("optimizer"));
  train.declare(options.section("train"));
  validation.declare(options.section("validation"));
  checkpoint.declare(options.section("checkpoint"));
  log.declare(options.section("log"));
  return options;
}

void Config::resolve() {
  if (!trains_projection()) model.projection = 0;
  model.resolve(data.max_length);
  data.task_format = spec().task_format(data::Use::kTraining, static_cast<data::Edition>(data.edition));
  if (data.is_first_edition()) augment.grammars = augment::Grammars::kFirstEdition;
  if (spec().heads) spec().heads->resolve(task, model);
  run.dir = std::filesystem::absolute(run.dir).string();

  if (!train.steps && !train.epochs) train.steps = 1000;
  if (!train.batch_size && !train.batch_tokens) train.batch_size = 96;
}

bool Config::trains_projection() const {
  return spec().compares_vectors && (task.freeze_encoder || model.projection > 0);
}

std::string Config::to_yaml() const {
  Config copy = *this;
  Options options = copy.table();
  exclude_unused(copy, options);
  return options.to_yaml();
}

}  // namespace cognate::train
