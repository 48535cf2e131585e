#pragma once

#include <map>
#include <optional>
#include <vector>

#include "cognate/choices.h"
#include "cognate/run.h"

namespace cognate {

/// The flags of `cognate evaluate`. An empty text or a 0 leaves one out.
struct EvaluateOptions {
  std::string task;
  DeviceChoice compute;
  std::string pooling;
  int64_t max_length = 0;
  int64_t beam = 0;
  int64_t adversarial = 0;

  Included include;
  std::vector<std::string> columns;  // each ROLE=KEY
  std::string split;
  std::string language;
  bool skip_broken = false;
  std::vector<std::string> train;  // what a baseline learns from

  std::string predictions;  // files to write
  std::string trec_run;
  int64_t top = 0;  // how many answers they hold for each query

  // For a model with a decoder.
  int64_t output_length = 0;
  std::optional<double> length_penalty;
  std::string from;  // the languages of a translation
  std::string to;
};

struct Evaluation {
  std::string task;
  int64_t examples = 0;
  Metrics scores;
  std::map<std::string, Metrics> baselines;  // such as "bm25", with the same scores
};

/// What `cognate evaluate` does. `data` has files of rows, source folders, globs or `hf:` data sets.
Evaluation evaluate(const ModelSource& model, const std::vector<std::string>& data,
                    const EvaluateOptions& options = {});

}  // namespace cognate
