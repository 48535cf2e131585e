#pragma once

#include <string>
#include <string_view>

#include "models/model.h"

namespace cognate::infer {

/// Text that a model of sentence-transformers' expects before each input of some kind.
struct Prompt {
  std::string before(std::string_view input) const { return text + std::string(input); }

  std::string text;
  int64_t unpooled = 0;  // how many of an input's first tokens the pooling leaves out
};

// These two are empty for a model that has none.
Prompt query_prompt(const models::Description& description);
Prompt document_prompt(const models::Description& description);

/// If the model has prompts, but neither of those.
void warn_of_unused_prompts(const models::Description& description);

/// One that the model does not have is an InputError.
Prompt prompt_named(const models::Description& description, const std::string& name);
/// Of the one that sentence-transformers uses unless it is told otherwise; empty if there is none.
std::string default_prompt_name(const models::Description& description);

}  // namespace cognate::infer
