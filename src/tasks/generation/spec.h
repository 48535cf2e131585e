#pragma once

// The parts of the specs in spec.cpp.

#include "tasks/spec.h"

namespace cognate::tasks {

/// The tokens of an output, unless the config gives them.
constexpr int64_t kNameTokens = 16;
constexpr int64_t kTextTokens = 128;

struct ObfuscationOptions {
  double obfuscation = 0.5;
  bool one_by_one = false;

  static void declare(TaskOptions& options, Section section);
};

std::vector<std::string_view> renaming_and_dropping_transforms();
void declare_decoder(TaskOptions& options, Section section);
void import_contracode_decoder(formats::StoredModel& stored, const formats::LoadOptions& options);
void import_codexglue_decoder(formats::StoredModel& stored, const formats::LoadOptions& options);
void import_codegen_decoder(formats::StoredModel& stored, const formats::LoadOptions& options);

data::Items preprocess_named(data::Record record, data::Use use);
data::Items preprocess_named_first_edition(data::Record record, data::Use use);
std::unique_ptr<Task> make_generation(const TaskContext& context);
Scores evaluate_names(const Evaluation& evaluation);
Scores evaluate_summaries(const Evaluation& evaluation);
Scores score_summaries_file(const TaskSpec& spec, const std::string& predictions, const std::string& data);
data::Items preprocess_obfuscable(data::Record record, data::Use use);
Scores evaluate_deobfuscation(const Evaluation& evaluation);

}  // namespace cognate::tasks
