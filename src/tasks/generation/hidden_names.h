#pragma once

// A decoder's answers for placeholders such as `VAR_0`.

#include "augment/obfuscation.h"
#include "tasks/scoring/evaluation.h"

namespace cognate::tasks {

/// In a model's heads: it is asked for each name apart.
constexpr const char* kOneByOneKey = "one_by_one";

/// What `output` gives for the placeholder, however a tokenizer has spaced and cased that.
std::string recovered_name(const std::string& output, const std::string& placeholder);

/// For the code of each of the evaluation's records, a line such as `VAR_0 total | FUNC_0 sum`, on every rank.
std::vector<std::string> ask_one_by_one(const Evaluation& evaluation, std::span<const augment::Obfuscation> hidden);

}  // namespace cognate::tasks
