#include "train/checkpoint/contracode_state.h"

#include <ATen/ATen.h>

#include <algorithm>
#include "tasks/moco/moco_options.h"

namespace cognate::train {

/// ContraCode's classes of pretraining models have the names of our objectives.
ContraCodeState::ContraCodeState(const formats::StoredModel& stored) : stored_(stored), root_(stored.root) {
  constexpr std::string_view kTheirs = "contracode ";
  if (stored.type.starts_with(kTheirs)) objective_ = tasks::find_spec(stored.type.substr(kTheirs.size()));
  if (objective_ == nullptr || objective_->stage != tasks::Stage::kPretraining || stored.step < 0) {
    throw InputError("{} is no pretraining checkpoint of ContraCode's (it is: {}); to start from its weights, use init",
                     printable(stored.path), stored.type);
  }
}

int64_t ContraCodeState::queue_size() const {
  if (std::ranges::count(objective_->options, &tasks::MocoOptions::declare) == 0) return 0;
  const auto queue = stored_.contents.tensors.find(root_ + "queue");
  if (queue != stored_.contents.tensors.end() && queue->second.shape.size() == 2) {
    const int64_t size = queue->second.shape[1];
    if (size > 0 && std::cmp_less_equal(size, queue->second.extent)) return size;
  }
  throw InputError("{} has no queue; to start from its weights, use init", printable(stored_.path));
}

/// The optimizer lists its parameters in the model's order, by number or, before PyTorch 1.6, by address.
std::map<std::string, std::string> ContraCodeState::adam_entries() const {
  std::vector<std::string> keys;
  while (const auto key =
             stored_.contents.note(fmt::format("optimizer_state_dict/param_groups/0/params/{}", keys.size()))) {
    keys.push_back(*key);
  }
  std::vector<std::string> parameters = stored_.contents.order;
  std::erase_if(parameters, [&](const std::string& name) {
    return !name.starts_with(root_) || name.starts_with(root_ + "queue") || name.ends_with(".pe");
  });
  if (parameters.size() != keys.size()) {
    std::erase_if(parameters, [&](const std::string& name) { return name.starts_with(root_ + "encoder_k."); });
  }
  std::map<std::string, std::string> entries;
  for (size_t i = 0; i < keys.size() && parameters.size() == keys.size(); ++i) {
    const std::string entry = fmt::format("optimizer_state_dict/state/{}/", keys[i]);
    if (stored_.contents.tensors.contains(entry + "exp_avg")) entries[parameters[i]] = entry;
  }
  if (!entries.empty()) return entries;
  throw InputError("{} has no Adam state for its parameters; to start from its weights, use init",
                   printable(stored_.path));
}

void ContraCodeState::fill(const models::Model& model, const nn::NamedTensors& state) const {
  std::map<std::string, at::Tensor> ours;
  for (const auto& [name, tensor] : state) ours[name] = tensor;
  formats::WeightReader reader(stored_);
  for (const auto& [name, module] : model.modules()) reader.read(name, *module);

  if (const int64_t size = queue_size(); size > 0) {
    const at::Tensor next = at::zeros({1}, at::kLong);
    reader.read_tensor(root_ + "queue", ours.at("queue.vectors").t());
    reader.read_tensor(root_ + "queue_ptr", next);
    ours.at("queue.pushed").copy_(next[0].remainder(size) + size);  // theirs is full from the start
    ours.at("queue.identities").fill_(2);                           // which no example has, since theirs are odd
  }

  const std::map<std::string, std::string> entries = adam_entries();
  const at::Tensor updates = at::zeros({}, at::kDouble);
  for (const std::string module : {models::kMainModule, models::kMlmModule}) {
    if (!model.modules().contains(module)) continue;
    for (const auto& [parameter, source] : stored_.modules.at(module)) {
      const std::string name = module == models::kMainModule ? parameter : fmt::format("{}.{}", module, parameter);
      const auto entry = entries.find(source);
      if (entry == entries.end()) {
        reader.note_fresh("the Adam state of " + name);
        continue;
      }
      reader.read_tensor(entry->second + "exp_avg", ours.at("adam.mean." + name));
      reader.read_tensor(entry->second + "exp_avg_sq", ours.at("adam.square." + name));
      if (const auto count = stored_.contents.note(entry->second + "step")) {
        updates.fill_(std::strtod(count->c_str(), nullptr));
      } else {
        reader.read_tensor(entry->second + "step", updates);
      }
    }
  }
  ours.at("adam.updates").copy_(updates.clamp(0, 1e15));
  reader.log_report();
}

}  // namespace cognate::train
