#pragma once

// The files that sentence-transformers adds to a folder of transformers'.

#include <string>

#include "formats/export/exporters.h"
#include "formats/import/importers.h"
#include "formats/sentence_settings.h"

namespace cognate::formats {

struct SentenceFolder {
  std::string within;              // the transformer's folder: empty, or ending with a slash
  std::string pooling = "mean";    // mean, max or cls
  int64_t max_length = INT64_MAX;  // its own, or else the tokenizer's
  bool lower_case = false;
  SentenceSettings settings;
  std::string problem;  // why Cognate cannot compute its vectors, as a whole message
};

/// A folder without those files has the defaults.
SentenceFolder read_sentence_folder(const ModelFiles& files);

/// For a model that is described by Cognate's own config, which sentence-transformers may have saved again with
/// changes.
SentenceSettings read_settings_beside(const ModelFiles& files, const StoredModel& stored);

/// It warns of whatever the model's source had and the files cannot hold.
void write_sentence_folder(const Exported& model, const fs::path& folder);

}  // namespace cognate::formats
