#pragma once

// What a worker does for the Python module.

#include <optional>

#include "cli/worker/request.h"
#include "formats/stored_model.h"

namespace cognate::cli {

/// Holds the model of a Python `Encoder`.
class ServedEncoder {
 public:
  ServedEncoder(const formats::StoredModel& stored, const DeviceChoice& compute);

  Json describe() const;
  /// [texts, width], in float32.
  at::Tensor embed(const Request& request) const;

 private:
  /// As `search` would, for the adapters.
  at::Tensor embed_as(const std::string& role, std::span<const std::string> texts) const;

  models::Model model_;
  std::string tuned_pooling_;
};

/// Any job but training and an encoder's. Gives its result.
Json do_job(const Request& request);

/// A fault that checking a config has found.
class ConfigError : public BadInput {
 public:
  using BadInput::BadInput;
};

/// The `run.dir` of a request to train.
std::string folder_of_run(const Request& request);

/// Sends each step's metrics and then the result, if it `speaks`. Gives the exit status.
int train_for_python(const Request& request, bool speaks);

}  // namespace cognate::cli
