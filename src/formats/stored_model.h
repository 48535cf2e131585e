#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/json.h"
#include "models/model.h"

namespace cognate::formats {

/// What loading did, for the user.
struct LoadReport {
  int64_t tensors = 0;
  int64_t parameters = 0;
  std::vector<std::string> fresh;     // parts that the file lacks, and that start at random
  std::vector<std::string> left_out;  // parts of the file that were not used
};

/// A model of any format as it lies on disk, with no weight read yet.
struct StoredModel : models::StoredWeights {
  std::string config_path;  // of the file that describes a model of Cognate's own
  std::optional<int64_t> step;
  models::ModelOptions options;  // resolved
  int64_t max_length = 0;
  std::optional<tokenize::Tokenizer> tokenizer;
  std::string tokenizer_problem;  // why there is none, as a whole message
  models::Inherited inherited;
  models::TaskShape task;
  int64_t task_length = 0;   // of an input for its head, if that was trained on fewer tokens than `max_length`
  std::string task_problem;  // why its head cannot be used, as a whole message

  // For a checkpoint with LoRA. Its `modules` then name the tensors of the base.
  models::LoraOptions lora;
  models::BaseModel base;
  std::map<std::string, Names> adapters;  // by module

  /// In another program's file, what comes before the name of each of the model's parts.
  std::string root;

  bool is_ours() const { return type == "checkpoint" || type == "export"; }
  /// A note of `contents`; 0 if it is missing, false or no number.
  int64_t stated_number(const std::string& note) const;
  /// Rows of the token embedding.
  int64_t vocab_size() const;
  /// Checks `values`, the keys of a config's `model` section, as that section would be, and sets `options`.
  /// Messages give line numbers if `source` is `numbered`: laid out as our own config.json is.
  void set_options(const Json& values, const std::string& source, bool numbered = false);

  /// Of the encoder alone. An InputError if there is no tokenizer.
  models::Description description() const;
};

/// Reads the weights of a StoredModel into modules, strictly, and keeps account.
class WeightReader {
 public:
  /// `stored` must outlive it.
  explicit WeightReader(const StoredModel& stored) : stored_(stored) {}

  /// The file must have every parameter of `module`, and no more. The exception is a projection head that only one of
  /// them has: that is left out, or is reported as fresh and keeps the values that it has. The file's adapters are
  /// merged into a module that has none. A module's own adapters are left alone. A dense layer that the file does not
  /// describe starts as the identity.
  void read(const std::string& name, const nn::Module& module);
  void read_adapters(const std::string& name, const nn::Module& module);
  /// One tensor, by its name in the file.
  void read_tensor(const std::string& name, const at::Tensor& target);
  void note_fresh(const std::string& part) { report_.fresh.push_back(part); }

  LoadReport report() const;
  void log_report() const;

 private:
  const std::string& adapter_named(const std::string& module, const std::string& name) const;
  /// Into a weight that was read from the base.
  void merge_adapter(const std::string& module, const nn::NamedTensor& weight);

  const StoredModel& stored_;
  std::set<std::string> used_;
  LoadReport report_;
};

}  // namespace cognate::formats
