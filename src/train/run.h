#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include "train/checkpoint/run_folder.h"
#include "train/loop.h"

namespace cognate::train {

/// A run whose config has been checked, and nothing else done.
struct Request {
  Config config;
  distributed::Placement placement;
  std::optional<fs::path> checkpoint{};  // to go on from
  std::optional<RunFolder> folder{};     // rank 0's, of a run that exists
};

/// `settings` are `key=value`, as given to --set.
Request request_resume(const fs::path& run, const std::vector<std::string>& settings,
                       const distributed::Placement& placement);

/// How the caller takes part in a run.
struct Controls {
  /// Once it is set on any rank, the step under way finishes and is saved.
  const std::atomic<bool>& stop_asked;
  /// Called once that has an effect, before the first scores and the first step.
  std::function<void()> on_start;
  /// It comes after validating, logging and saving.
  Hook& hook;
};

struct RunSummary {
  Outcome outcome;
  bool had_finished = false;  // before this call, which then changed nothing
};

/// Trains as the rank that the request's placement names.
RunSummary execute_run(Request& request, const Controls& controls);

}  // namespace cognate::train
