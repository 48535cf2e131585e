#pragma once

#include <map>
#include <string>

#include "formats/stored_model.h"

namespace cognate::train {

/// The training state in a pretraining checkpoint of ContraCode's. What is missing from it is an InputError.
class ContraCodeState {
 public:
  /// `stored` must outlive it.
  explicit ContraCodeState(const formats::StoredModel& stored);

  const std::string& objective() const { return objective_; }
  /// 0 if the objective has no queue.
  int64_t queue_size() const;
  /// For each parameter's name in the file, what the names of its Adam state start with.
  std::map<std::string, std::string> adam_entries() const;

  /// Fills every module of `model`, and `state`: the queue's tensors and the optimizer's.
  void fill(const models::Model& model, const models::NamedTensors& state) const;

 private:
  const formats::StoredModel& stored_;
  std::string objective_;
  std::string root_;  // what comes before the name of each of the model's parts
};

}  // namespace cognate::train
