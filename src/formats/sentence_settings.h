#pragma once

#include <string>
#include <vector>

#include <map>
#include "base/json.h"

namespace cognate::formats {

/// What sentence-transformers does to a model's texts and vectors. Cognate hands all of it on.
struct SentenceSettings {
  bool normalize = false;
  bool include_prompt = true;
  Json config = Json::object();   // of config_sentence_transformers.json: prompts, the similarity function and so on
  std::vector<std::string> lost;  // what else the source had, in words

  static SentenceSettings from_json(const Json& keys);
  /// JSON with the keys that differ from their defaults; empty if none does.
  std::string to_text() const;
  static SentenceSettings from_text(const std::string& text);

  /// By name.
  std::map<std::string, std::string> prompts() const;
  /// Those that are kept and change a result, such as "Normalize" and "prompts".
  std::vector<std::string> in_effect() const;
};

}  // namespace cognate::formats
