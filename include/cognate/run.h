#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cognate/error.h"

namespace cognate {

/// A run's config, as a value. It has the keys that `cognate options` lists.
struct RunConfig {
  static RunConfig from_file(const std::filesystem::path& path);

  std::string yaml{};               // or JSON
  std::string name = "the config";  // what messages call it
  /// Each is `key=value`, as given to `--set`, and overrides `yaml`.
  std::vector<std::string> settings{};
};

/// Figures under the names that they have in `metrics.jsonl`.
using Metrics = std::map<std::string, double>;

struct RunResult {
  enum class End {
    kFinished,
    kStoppedEarly,  // by `validation.patience`
    kCancelled,     // and saved, so `Run::resume` continues it
  };

  End end = End::kFinished;
  /// The run had ended before this call, which changed nothing.
  bool had_ended = false;
  std::filesystem::path folder;
  int64_t steps = 0;
  int64_t tokens = 0;
  double seconds = 0;

  /// Held-out scores before the first step, and after the last. Either may be empty.
  Metrics first_scores;
  Metrics last_scores;

  /// The rest is for a run that leaves more than a plain encoder, as fine-tuning does. Otherwise `task` is empty.
  std::string task;
  std::string main_score;  // the score that picks the best step
  int64_t best_step = 0;   // 0 if nothing was scored, or if the start is the best
  Metrics best_scores;
  std::filesystem::path best_checkpoint;
  /// By `validation.keep_start`, the starting model is among those that can be the best.
  bool keeps_start = false;
};

/// One training run. Making it checks the config, and `execute` trains. Failures throw std::runtime_error, and
/// those of the config or the data BadInput.
///
/// A run leaves the process alone: it handles no signal, starts no process but `git log` for `data.pairs`, and never
/// exits. LibTorch's allocator and number of threads are the run's while it lasts, and are then put back, so runs in
/// one process take turns. Messages go to spdlog's default logger.
class Run {
 public:
  static Run pretrain(const RunConfig& config);
  static Run finetune(const RunConfig& config);
  /// Continues the run in `folder`, which no other `Run` can use until `execute` returns.
  static Run resume(const std::filesystem::path& folder, const std::vector<std::string>& settings = {});

  Run(Run&& other) noexcept;
  Run& operator=(Run&& other) noexcept;
  ~Run();

  // Each replaces the earlier callback. What one throws ends `execute`, and the run can be resumed from its newest
  // checkpoint.
  /// Called when the corpus and the model are ready, before the first step.
  Run& on_start(std::function<void()> callback);
  /// Called after every step, once that is validated and logged as the config asks. Its checkpoint, if it has one, may
  /// still be on its way to the disk.
  Run& on_step(std::function<void(const Metrics&)> callback);
  /// Called with a message, on any thread, as soon as another rank is known to have failed. `execute` throws the same
  /// message when it next waits for that rank, which can take `run.timeout`. A run on several ranks that has failed
  /// keeps its connections open, so resume it in new processes.
  Run& on_lost_rank(std::function<void(const std::string&)> callback);

  /// The step under way finishes and is saved, and `execute` returns. Any thread or signal handler may call it.
  void cancel() noexcept;

  /// How many processes the config asks for. If that is over 1, a launcher such as torchrun must start them, and each
  /// must execute this run. It is 1 in a process that a launcher has started.
  int ranks_to_start() const;

  /// It may be called once.
  RunResult execute();

 private:
  struct State;
  explicit Run(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace cognate
