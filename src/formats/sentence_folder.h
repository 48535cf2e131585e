#pragma once

// The files that sentence-transformers adds to a folder of transformers'.

#include <string>

#include "formats/import/importers.h"
#include "formats/sentence_settings.h"
#include "nn/layers/dense.h"

namespace cognate::formats {

struct SentenceFolder {
  struct Dense {
    std::string within;
    nn::Dense::Shape shape;
  };

  std::string within;   // the transformer's folder: empty, or ending with a slash
  std::string pooling;  // empty if it names none
  std::vector<Dense> dense;
  int64_t max_length = INT64_MAX;  // its own, or else the tokenizer's
  bool lower_case = false;
  bool pads_on_left = false;
  SentenceSettings settings;
  std::string problem;  // why Cognate cannot compute its vectors, as a whole message
};

constexpr const char* kModulesFile = "modules.json";
constexpr const char* kSentenceConfigFile = "config_sentence_transformers.json";
constexpr const char* kTransformerConfigFile = "sentence_bert_config.json";
constexpr const char* kTanhClass = "torch.nn.modules.activation.Tanh";
constexpr const char* kIdentityClass = "torch.nn.modules.linear.Identity";
constexpr const char* kLeftPadding = "padding on the left";

/// A folder without those files has the defaults.
SentenceFolder read_sentence_folder(const ModelFiles& files);

/// For a model that is described by Cognate's own config, which sentence-transformers may have saved again with
/// changes.
SentenceSettings read_settings_beside(const ModelFiles& files, const StoredModel& stored);

/// Where the Pooling module cannot do what ours does, our modelling file gives every token the pooled vector.
bool pools_itself(const models::ModelOptions& options);
/// The mode of that module.
std::string sentence_pooling(const models::ModelOptions& options);

}  // namespace cognate::formats
