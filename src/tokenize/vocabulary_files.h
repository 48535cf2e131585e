#pragma once

// Building a tokenizer.json, above all from the files that came before it.

#include <string>
#include <vector>

#include "base/json.h"
#include "tokenize/tokenizer.h"

namespace cognate::tokenize {

constexpr uint64_t kMaxTokenizerBytes = 256 << 20;

/// With every key, and no step.
SortedJson empty_tokenizer_json();
/// The post-processor that puts `roles.before` and `roles.after` around a text.
SortedJson marker_template(const Roles& roles, const std::vector<std::string>& pieces);

/// From BERT's vocab.txt, or RoBERTa's vocab.json with merges.txt. It heeds the tokenizer_config.json,
/// special_tokens_map.json and added_tokens.json beside them.
std::string convert_vocabulary_files(const fs::path& vocabulary);

/// The text of a tokenizer.json, with those settings of the tokenizer_config.json beside it that transformers puts
/// first.
std::string read_with_settings(const fs::path& tokenizer_json);

}  // namespace cognate::tokenize
