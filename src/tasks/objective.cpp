#include "tasks/objective.h"

#include <map>

namespace cognate::tasks {

using MakeObjective = std::unique_ptr<Task>(const ObjectiveOptions&, models::Model&, const Pairs&);
MakeObjective make_moco;
MakeObjective make_in_batch;

namespace {

const std::map<std::string, MakeObjective*> kObjectives{
    {"moco", make_moco},
    {"in_batch", make_in_batch},
};

}  // namespace

void ObjectiveOptions::declare(Section section) {
  std::vector<std::string> kinds;
  kinds.reserve(kObjectives.size());
  for (const auto& entry : kObjectives) kinds.push_back(entry.first);
  section
      .add("kind", &kind,
           "Where negatives come from: `moco` keeps a queue of earlier keys; `in_batch` takes the rest of the whole "
           "batch.")
      .choices(kinds)
      .fixed();
  section.add("queue", &queue, "How many earlier keys serve as negatives.")
      .range(1, 1 << 26)
      .only_for("kind", {"moco"})
      .fixed();
  section.add("momentum", &momentum, "The share of its weights that the key encoder keeps at each step.")
      .range(0, 1)
      .only_for("kind", {"moco"});
  section.add("temperature", &temperature, "Divides the cosine similarities before the softmax.")
      .range(0)
      .above_least();
}

std::unique_ptr<Task> make_objective(const ObjectiveOptions& options, models::Model& model, const Pairs& pairs) {
  return kObjectives.at(options.kind)(options, model, pairs);
}

}  // namespace cognate::tasks
