#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "data/sampling/batching.h"
#include "train/checkpoint/progress.h"
#include "train/config/config.h"

namespace cognate::train {

/// Where a run ends, whichever comes first.
struct Length {
  int64_t steps;
  uint64_t positions;
};

/// What a config describes, put together: the data, the model and its task. Its tensors take no memory until they are
/// filled. Everything given must outlive it.
struct Job {
  /// The tokenizer is that of `checkpoint`, if there is one.
  Job(const Config& settings, const std::optional<fs::path>& checkpoint, const data::RecordStore& store,
      const distributed::Group& group);
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  /// Throws an InputError for a config that cannot work on this data.
  void check() const;
  /// Fills the model and the task's state for step 0, alike on all ranks.
  void initialize(const distributed::Group& group);
  uint64_t held_out_digest() const;
  /// What the loader's workers call for each record.
  data::Prepare prepare() const;
  /// Lines about what happened to the examples so far.
  std::vector<std::string> describe(const Progress& progress) const;
  /// With `train.epochs`, it waits until the corpus is read.
  Length length(const Progress& start) const;

  const Config& config;
  data::ExampleOrder order;
  std::vector<data::Record> held_out;
  models::Model model;
  std::unique_ptr<tasks::Task> task;
  data::LengthEstimate lengths;
  data::Batching batching;
};

}  // namespace cognate::train
