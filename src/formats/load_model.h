#pragma once

#include "base/files.h"
#include "models/model.h"

namespace cognate::formats {

/// The model folder that MODEL means: an export, a checkpoint, or a run's newest checkpoint. Verifies a checkpoint.
fs::path locate_model(const fs::path& model);

/// The encoder of any MODEL, with its tokenizer.
models::Model load_model(const fs::path& model);

}  // namespace cognate::formats
