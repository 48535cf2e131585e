#pragma once

// From code to a decoder's outputs, in an evaluation.

#include "infer/beam_search.h"
#include "tasks/scoring/evaluation.h"

namespace cognate::tasks {

struct Prompted {
  std::string code;
  std::string language;  // of the code; may be empty
  int32_t output = 0;    // a place among the decoder's languages
};

/// What the decoder of a task that does not translate is told to write for code in this language: DOBF's dictionary
/// for it, or else the language itself, or else its first.
int32_t usual_output_language(const models::Model& model, std::string_view language);

/// `code` as the model's decoder has learnt to read it. CodeXGLUE's has seen only tokens with a space between each two.
std::string as_decoder_reads(const models::Model& model, std::string code, std::string_view language);

/// The model's, with the evaluation's on top.
infer::SearchSettings search_settings(const Evaluation& evaluation, bool translates);
/// Those of all ranks, in their order.
std::vector<std::string> gather_texts(const distributed::Group& group, const std::vector<std::string>& own);

/// The output for each source, on every rank. Unless it is a translation, it has one line.
std::vector<std::string> generate(const Evaluation& evaluation, std::span<const Prompted> sources, bool translates);
/// The same for one text of each of the evaluation's records.
std::vector<std::string> generate(const Evaluation& evaluation, std::span<const std::string> sources);

}  // namespace cognate::tasks
