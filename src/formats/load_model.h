#pragma once

#include <string>

#include "formats/stored_model.h"

namespace cognate::formats {

struct LoadOptions {
  std::string tokenizer;               // for a model that carries none
  std::string encoder = "query";       // or "key" or "text"
  bool refuse_other_tokenizer = true;  // if the model carries one
  std::string types{};                 // the vocabulary of a head, for a model that carries none
  std::string target_language{};       // which decoder to take, of a file that has one for each language
};

/// Any MODEL: a run folder, a checkpoint, an export, a PyTorch file, a Hugging Face folder or `hf:owner/name`.
/// It verifies a checkpoint. To use a model's heads too, see tasks/task_model.h.
StoredModel open_model(const std::string& model, const LoadOptions& options = {});

/// Without verifying it.
StoredModel open_checkpoint(const fs::path& folder);

/// The encoder with its tokenizer, and any adapters merged. For a model of another program's, it logs what was loaded
/// and left out.
models::Model load_model(const StoredModel& stored);
models::Model load_model(const std::string& model, const LoadOptions& options = {});

/// The same with the adapters apart. A model without any is an InputError.
models::Model load_adapted_model(const StoredModel& stored);

/// From a file, a folder or `hf:owner/name`.
tokenize::Tokenizer load_tokenizer(const std::string& source);

}  // namespace cognate::formats
