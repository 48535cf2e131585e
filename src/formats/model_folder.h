#pragma once

// The folder that is an export, and the model's part of a checkpoint: config.json, tokenizer.model, and a safetensors
// file for each module.

#include "base/files.h"
#include "formats/json_file.h"
#include "models/model.h"

namespace cognate::formats {

/// What config.json holds.
Json describe(const models::Description& description);

/// Writes into a folder that exists and is empty.
void write_model(const models::Model& model, const fs::path& folder);
/// Writes the folder whole or not at all. It replaces an earlier export, and nothing else.
void export_model(const models::Model& model, const fs::path& folder);

models::Description read_description(const fs::path& folder);
/// Fills each module that `model` has.
void read_weights(const fs::path& folder, const models::Model& model);
/// From the folder's main module.
void read_weights(const fs::path& folder, const models::Encoder& encoder);

}  // namespace cognate::formats
