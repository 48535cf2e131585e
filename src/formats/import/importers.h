#pragma once

// The readers of other programs' models, which `open_model` chooses among. `tokenizer` is what the user gave, or empty.

#include <optional>
#include <string>
#include <vector>

#include "formats/stored_model.h"
#include "hub/repository.h"

namespace cognate::formats {

/// A folder, or a model on the hub whose files are fetched as they are asked for.
class ModelFiles {
 public:
  explicit ModelFiles(const std::string& source);

  const std::string& name() const { return name_; }
  const fs::path& folder() const { return folder_; }
  bool has(const std::string& file) const;
  /// Whether `has` was false only because the hub could not be asked.
  bool is_unknown(const std::string& file) const { return repository_ && repository_->is_unknown(file); }
  /// In the folder `within`, which is empty or ends with a slash.
  bool has_tokenizer(const std::string& within = "") const;

 private:
  std::string name_;
  std::optional<hub::Repository> repository_;
  fs::path folder_;
};

StoredModel open_hugging_face(const ModelFiles& files, const std::string& tokenizer);

// These fill in `stored` from its path and contents, if those are of their kind.
bool import_contracode(StoredModel& stored, const std::string& tokenizer);
bool import_codegen(StoredModel& stored, const std::string& tokenizer);
/// A state dict with a stock model of transformers inside, such as TraceBERT's and CodeXGLUE's.
bool import_stock_weights(StoredModel& stored, const std::string& tokenizer);

}  // namespace cognate::formats
