#pragma once

// What a worker does for the Python module.

#include <optional>

#include "cli/worker/request.h"
#include "models/model.h"

namespace cognate::cli {

/// Holds the model of a Python `Encoder`.
class ServedEncoder {
 public:
  explicit ServedEncoder(const Request& request);

  Json describe() const;
  /// [texts, width], in float32.
  at::Tensor embed(const Request& request) const;

 private:
  models::Model model_;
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
