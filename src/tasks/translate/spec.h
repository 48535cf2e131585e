#pragma once

// The parts of the spec in spec.cpp.

#include "tasks/spec.h"
#include "tasks/translate/noise.h"

namespace cognate::tasks {

struct TranslateOptions {
  std::vector<std::string> languages;
  std::vector<std::string> parallel{"1"};
  std::vector<std::string> denoising{"0:1", "30000:0.1", "100000:0"};
  std::vector<std::string> back_translation{"1"};
  NoiseOptions noise;

  static void declare(TaskOptions& options, Section section);
};

/// The places, among the decoder's languages, of those that its last run trained. For a model from elsewhere, all.
std::vector<int32_t> trained_languages(const models::Model& model);
/// For a row that leaves a language out, when two are trained: the one that its other side is not. If it names neither,
/// it goes from the first to the second.
int32_t implied_source(std::span<const int32_t> trained, std::optional<int32_t> target);
int32_t implied_target(std::span<const int32_t> trained, std::optional<int32_t> source);
/// Such as `cpp` for `C++`. A name that is not known stays as it is.
std::string usual_language_name(std::string_view name);

std::unique_ptr<Task> make_translation(const TaskContext& context);
Scores evaluate_translations(const Evaluation& evaluation);

}  // namespace cognate::tasks
