#pragma once

#include <optional>
#include <string>

#include "models/model_options.h"

namespace cognate::models {

/// The config's `decoder` section.
struct DecoderOptions {
  static constexpr int64_t kShortestOutput = 3;
  static constexpr int64_t kLongestOutput = 4096;
  static constexpr double kMostLengthPenalty = 4;

  std::string kind = "auto";
  std::optional<int64_t> layers;
  std::optional<int64_t> heads;
  std::optional<int64_t> feed_forward;
  std::optional<int64_t> width;
  bool tied = true;
  bool copy = false;
  bool selective_read = false;
  double label_smoothing = 0;
  std::optional<int64_t> max_length;
  int64_t beam = 5;
  double length_penalty = 0;
  int64_t block_repeats = 0;
  bool consensus = false;

  void declare(Section section);
  /// Replaces each `auto`. `encoder` is resolved.
  void resolve(const ModelOptions& encoder, int64_t usual_length);
  /// What is wrong with it beside that encoder, as a sentence that starts with a key; or nothing.
  std::string misfit(const ModelOptions& encoder) const;
  /// The most tokens of an output that it has positions for.
  int64_t longest_output(const ModelOptions& encoder) const;
  bool has_shape_of(const DecoderOptions& other) const;

 private:
  std::string_view kind_beside(const ModelOptions& encoder) const;
};

}  // namespace cognate::models
