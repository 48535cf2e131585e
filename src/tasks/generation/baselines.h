#pragma once

// What the decoders are scored against. Each learns from the evaluation's known records or, if there are none, from the
// scored ones but for the one that it predicts.

#include "augment/obfuscation.h"
#include "tasks/scoring/evaluation.h"

namespace cognate::tasks {

/// For each record, the `field` of the function that is nearest by TF-IDF. It is never a copy of a scored one itself.
std::vector<std::string> copy_from_nearest(const Evaluation& evaluation, std::string_view field);

/// By baseline, its guess for each name of each program, in order.
using NameGuesses = std::map<std::string, std::vector<std::string>>;

/// For the records' own names.
NameGuesses guess_function_names(const Evaluation& evaluation);
/// `known` may be empty.
NameGuesses guess_hidden_names(std::span<const augment::Obfuscation> scored,
                               std::span<const augment::Obfuscation> known);

}  // namespace cognate::tasks
