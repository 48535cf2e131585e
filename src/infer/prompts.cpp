#include "infer/prompts.h"

#include <spdlog/spdlog.h>
#include "formats/sentence_settings.h"

namespace cognate::infer {
namespace {

formats::SentenceSettings sentence_settings_of(const models::Description& description) {
  return formats::SentenceSettings::from_text(description.inherited.sentence_settings);
}

/// The first of these that is not empty.
Prompt find_prompt(const models::Description& description, std::initializer_list<std::string> names) {
  const formats::SentenceSettings settings = sentence_settings_of(description);
  std::map<std::string, std::string> prompts = settings.prompts();
  for (const std::string& name : names) {
    const std::string& text = prompts[name];
    if (text.empty()) continue;
    if (settings.include_prompt) return {text};
    const std::vector<int32_t> ids = description.tokenizer.encode(text, description.max_length).ids;
    return {text, std::ssize(ids) - (description.tokenizer.is_special(ids.back()) ? 1 : 0)};
  }
  return {};
}

}  // namespace

Prompt query_prompt(const models::Description& description) { return find_prompt(description, {"query"}); }

Prompt document_prompt(const models::Description& description) {
  return find_prompt(description, {"document", "passage", "corpus"});
}

void warn_of_unused_prompts(const models::Description& description) {
  if (!query_prompt(description).text.empty() || !document_prompt(description).text.empty()) return;
  for (const auto& [name, text] : sentence_settings_of(description).prompts()) {
    if (text.empty()) continue;
    spdlog::warn(
        "this model's prompts, such as {}, are not used; to use two, name them query and document in its "
        "config_sentence_transformers.json",
        printable(name));
    return;
  }
}

Prompt prompt_named(const models::Description& description, const std::string& name) {
  std::vector<std::string> names;
  for (const auto& entry : sentence_settings_of(description).prompts()) {
    if (entry.first == name) return find_prompt(description, {name});
    names.push_back(printable(entry.first));
  }
  throw InputError("this model has no prompt called {}; {}", printable(name),
                   names.empty() ? "it has none, so leave out --prompt" : "use " + list_alternatives(names));
}

std::string default_prompt_name(const models::Description& description) {
  const Json name = sentence_settings_of(description).config.value("default_prompt_name", Json());
  return name.is_string() ? name.get<std::string>() : "";
}

}  // namespace cognate::infer
