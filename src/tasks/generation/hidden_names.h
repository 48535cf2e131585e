#pragma once

// A decoder's answers for placeholders such as `VAR_0`.

#include "tasks/scoring/evaluation.h"

namespace cognate::tasks {

/// In a model's heads: it is asked for each name apart.
constexpr const char* kOneByOneKey = "one_by_one";

/// What `output` gives for the placeholder, however a tokenizer has spaced and cased that.
std::string recovered_name(const std::string& output, const std::string& placeholder);

/// Whether the text that `ids` stand for holds the placeholder.
bool shows_placeholder(const tokenize::Tokenizer& tokenizer, std::span<const int32_t> ids,
                       std::string_view placeholder);
/// The end of `code`, from a little before the placeholder's first use.
std::string_view from_first_use(std::string_view code, std::string_view placeholder);

/// For the code of each of the evaluation's records, a line such as `VAR_0 total | FUNC_0 sum`.
std::vector<std::string> write_dictionaries(const Evaluation& evaluation, std::span<const std::string> sources);

}  // namespace cognate::tasks
