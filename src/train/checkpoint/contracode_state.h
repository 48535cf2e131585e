#pragma once

#include <map>
#include <string>

#include "formats/stored_model.h"
#include "tasks/spec.h"

namespace cognate::train {

/// The training state in a pretraining checkpoint of ContraCode's. What is missing from it is an InputError.
class ContraCodeState {
 public:
  /// `stored` must outlive it.
  explicit ContraCodeState(const formats::StoredModel& stored);

  std::string objective() const { return std::string(objective_->name); }
  /// 0 if the objective has no queue.
  int64_t queue_size() const;
  /// For each parameter's name in the file, what the names of its Adam state start with.
  std::map<std::string, std::string> adam_entries() const;

  /// Fills every module of `model`, and `state`: the queue's tensors and the optimizer's.
  void fill(const models::Model& model, const nn::NamedTensors& state) const;

 private:
  const formats::StoredModel& stored_;
  const tasks::TaskSpec* objective_ = nullptr;
  std::string root_;  // what comes before the name of each of the model's parts
};

}  // namespace cognate::train
