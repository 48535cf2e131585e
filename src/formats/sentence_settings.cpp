#include "formats/sentence_settings.h"

#include <algorithm>

namespace cognate::formats {

SentenceSettings SentenceSettings::from_json(const Json& keys) {
  SentenceSettings settings;
  settings.normalize = value_or(keys, "normalize", false);
  settings.include_prompt = value_or(keys, "include_prompt", true);
  settings.config.update(value_or(keys, "config", Json::object()));
  settings.lost = value_or(keys, "lost", settings.lost);
  return settings;
}

std::string SentenceSettings::to_text() const {
  Json keys;
  if (normalize) keys["normalize"] = true;
  if (!include_prompt) keys["include_prompt"] = false;
  if (!config.empty()) keys["config"] = config;
  if (!lost.empty()) keys["lost"] = lost;
  return keys.empty() ? "" : cognate::to_text(keys, -1);
}

SentenceSettings SentenceSettings::from_text(const std::string& text) {
  return text.empty() ? SentenceSettings() : from_json(Json::parse(text));
}

std::map<std::string, std::string> SentenceSettings::prompts() const {
  std::map<std::string, std::string> texts;
  const Json stated = config.value("prompts", Json::object());
  for (const auto& [name, text] : stated.items()) {
    if (text.is_string()) texts[name] = text.get<std::string>();
  }
  return texts;
}

std::vector<std::string> SentenceSettings::in_effect() const {
  const auto is_blank_prompt = [](const Json& text) { return text.is_string() && text.get<std::string>().empty(); };
  std::vector<std::string> names;
  if (normalize) names.emplace_back("Normalize");
  for (const auto& [key, value] : config.items()) {
    // These are what sentence-transformers saves of a model that sets nothing.
    const bool no_prompts = key == "prompts" && std::ranges::all_of(value, is_blank_prompt);
    if (!no_prompts && !(key == "similarity_fn_name" && value == "cosine")) names.push_back(printable(key));
  }
  return names;
}

}  // namespace cognate::formats
