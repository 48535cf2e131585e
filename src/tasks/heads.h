#pragma once

#include "data/store/record_store.h"
#include "formats/stored_model.h"
#include "tasks/task_options.h"

namespace cognate::tasks {

/// What a new run knows when it shapes its heads.
struct HeadContext {
  const TaskOptions& options;
  const models::ModelOptions& encoder;
  const data::RecordStore& corpus;
  const models::TaskShape& initial;  // of the model in `init`, for whichever task; empty without one
};

/// The modules that a task adds to an encoder. Their shape is some keys of the model's config.json, so a stored model
/// can make them again without the run's config or corpus. Only the first two methods are required.
class Heads {
 public:
  virtual ~Heads() = default;

  /// Writes at least one key into `shape.heads`.
  virtual void describe(models::TaskShape& shape, const HeadContext& context) const = 0;
  /// Adds the modules that the model's description asks for.
  virtual void add_to(models::Model& model) const = 0;

  // For a stored model.
  /// Refuses keys that cannot be right, with formats::require_task_key.
  virtual void check_stored(const formats::StoredModel& /*stored*/) const {}
  /// It has an encoder for text beside the one for code.
  virtual bool has_text_encoder(const models::TaskShape& /*shape*/) const { return false; }
  /// Its encoder reads a text and its code together, so the vector of one alone means little.
  virtual bool reads_pairs(const models::TaskShape& /*shape*/) const { return false; }

  // For a config, in the order in which they are called.
  /// A file that names the head's outputs, for an `init` that does not name them itself.
  virtual std::string vocabulary_file(const TaskOptions& /*options*/) const { return ""; }
  /// Gives the keys that the user left out the values that fit the heads of `init`.
  virtual void adopt(TaskOptions& /*options*/, const Options& /*table*/, const models::TaskShape& /*initial*/) const {}
  /// Reports problems to `table`.
  virtual void check_options(const TaskOptions& /*options*/, const models::ModelOptions& /*encoder*/,
                             Options& /*table*/) const {}
  /// Replaces each `auto`.
  virtual void resolve(TaskOptions& /*options*/, const models::ModelOptions& /*encoder*/) const {}

  // For a run.
  /// Whether the heads can start from the weights of those in `initial`.
  virtual bool can_reuse(const models::TaskShape& shape, const models::TaskShape& initial) const {
    return shape.kind == initial.kind && shape.heads == initial.heads;
  }
  /// Instead of `describe` on resume: takes over the options that may change then.
  virtual void update_on_resume(models::TaskShape& /*shape*/, const TaskOptions& /*options*/) const {}
};

}  // namespace cognate::tasks
