#pragma once

#include "formats/stored_model.h"
#include "infer/prompts.h"
#include "tasks/task.h"

namespace cognate::tasks {

/// A frozen encoder with its own tokenizer and prompts, whose similarities a student learns.
class Teacher {
 public:
  /// It reads no weight yet. Its inputs are cut at `max_length` of its own tokens.
  Teacher(const std::string& model, int64_t max_length);

  int64_t width() const { return model_.encoder().output_width(pooling_); }
  /// Thread-safe.
  data::Tokens tokens_of(std::string_view text, bool is_query) const;
  MemoryNeeds with_memory_needs(MemoryNeeds needs, int64_t views) const;

  /// Reads the weights, the first time.
  void load(const nn::Compute& compute);
  /// Writes unit vectors of these `teacher_views` into the rows of `vectors` that the student's views have.
  void encode(const Step& step, std::span<const Step::Pick> picks, const at::Tensor& vectors) const;

 private:
  formats::StoredModel stored_;
  models::Model model_;
  std::string pooling_;
  int64_t max_length_;
  infer::Prompt query_;
  infer::Prompt document_;
  bool is_loaded_ = false;
};

}  // namespace cognate::tasks
