#pragma once

// Hugging Face's BERT and RoBERTa: the keys of config.json, and the names of weights.

#include "formats/stored_model.h"

namespace cognate::formats {

/// The keys of a `model` section that say the same as `config`. Anything that is not supported is refused by name.
Json bert_options_from(const Json& config, const fs::path& source);
/// The reverse, for a stock model.
Json bert_config_from(const models::Description& description);

/// Finds the encoder and any second one or masked-language head in `stored.contents`, and says which program's layout
/// they have. False if there is no encoder.
bool find_bert_modules(StoredModel& stored);
/// The `model` keys for weights that came with no config.
Json infer_bert_options(const StoredModel& stored);

}  // namespace cognate::formats
