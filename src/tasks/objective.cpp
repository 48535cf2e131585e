#include "tasks/objective.h"

#include <map>
#include "tasks/spec.h"

namespace cognate::tasks {

using MakeObjective = std::unique_ptr<Task>(const ObjectiveOptions&, models::Model&, const Pairs&);
MakeObjective make_moco;
MakeObjective make_in_batch;
MakeObjective make_mlm;

namespace {

const std::map<std::string, MakeObjective*> kObjectives{
    {"moco", make_moco},
    {"in_batch", make_in_batch},
    {"mlm", make_mlm},
    {"hybrid", make_moco},
};

}  // namespace

void ObjectiveOptions::declare(Section section) {
  std::vector<std::string> kinds;
  kinds.reserve(kObjectives.size());
  for (const auto& entry : kObjectives) kinds.push_back(entry.first);
  std::ranges::move(task_names(&TaskSpec::is_objective), std::back_inserter(kinds));
  section
      .add("kind", &kind,
           "For negatives, `moco` keeps a queue of earlier keys, and `in_batch` takes the rest of the whole batch. "
           "`mlm` predicts masked tokens instead, and `hybrid` is `moco` plus that. With `deobfuscate` a decoder "
           "recovers hidden names.")
      .choices(kinds)
      .fixed();
  section
      .add("queue", &queue,
           "How many earlier keys serve as negatives. `auto` is a tenth of the examples that the run takes, from 64 to "
           "107,520.")
      .range(1, 1 << 26)
      .only_for("kind", {"moco", "hybrid"})
      .fixed();
  section.add("momentum", &momentum, "The share of its weights that the key encoder keeps at each step.")
      .range(0, 1)
      .only_for("kind", {"moco", "hybrid"});
  section.add("temperature", &temperature, "Divides the cosine similarities before the softmax.")
      .range(0)
      .above_least()
      .only_for("kind", {"moco", "in_batch", "hybrid"});
  section.add("mask_probability", &mask_probability, "The share of tokens to predict.")
      .range(0, 1)
      .above_least()
      .only_for("kind", {"mlm", "hybrid"});
  section.add("contrastive_weight", &contrastive_weight, "Multiplies the MoCo loss before the masked one is added.")
      .range(0)
      .only_for("kind", {"hybrid"});
  section.add("obfuscation", &obfuscation, "The chance that a name is hidden. At least one always is.")
      .range(0, 1)
      .only_for("kind", {"deobfuscate"});
}

std::unique_ptr<Task> make_objective(const ObjectiveOptions& options, models::Model& model, const Pairs& pairs) {
  return kObjectives.at(options.kind)(options, model, pairs);
}

}  // namespace cognate::tasks
