#pragma once

// The model that a run starts with: its description, and its weights.

#include <optional>

#include "data/store/record_store.h"
#include "train/config/config.h"

namespace cognate::train {

/// The tokenizer and the heads' shape are those of `checkpoint`, if there is one; else they may be learnt from `store`.
models::Description describe_model(const Config& config, const std::optional<fs::path>& checkpoint,
                                   const data::RecordStore& store, const distributed::Group& group);

/// Fills the model and the task's state, from `init` where that fits.
void fill_model(const Config& config, const models::Model& model, tasks::Task& task);

/// Whether the model has a head or a decoder that `init` has no weights for.
bool has_fresh_head(const Config& config, const models::Model& model);

}  // namespace cognate::train
