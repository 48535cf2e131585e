#include "tasks/finetune/task_options.h"

#include <algorithm>

#include "tasks/spec.h"

namespace cognate::tasks {

void TaskOptions::declare(Section section) {
  const auto taking = [](std::string_view key) {
    return task_names([&](const TaskSpec& spec) { return std::ranges::count(spec.keys, key) > 0; });
  };
  section.add("kind", &kind, "What `cognate finetune` trains for; left out, `clones`.")
      .choices(task_names([](const TaskSpec& spec) { return !spec.is_objective; }))
      .fixed();
  section
      .add("freeze_encoder", &freeze_encoder,
           "Train only the head or the decoder; for `clones` and `search`, a projection head. It needs `init`.")
      .fixed();
  section
      .add("augment", &augment,
           "The chance that a program is replaced by a variant. `auto` is 1 if the `augment` section is given, else 0.")
      .range(0, 1)
      .fixed();
  section.add("temperature", &temperature, "Divides the cosine similarities before the softmax.")
      .range(0)
      .above_least()
      .only_for("kind", taking("temperature"));
  section.add("hard_negatives", &hard_negatives, "Functions that TF-IDF finds for each text, added to the batch.")
      .range(0, 32)
      .only_for("kind", taking("hard_negatives"));
  section
      .add("architecture", &architecture, "One encoder for both sides, one for each, or one that reads them together.")
      .choices({"siamese", "twin", "cross"})
      .only_for("kind", taking("architecture"))
      .fixed();
  section.add("negatives", &negatives, "Wrong commits for each link: half the hardest, and half at random.")
      .range(1, 32)
      .only_for("kind", taking("negatives"));
  section
      .add("types", &types,
           "A file with one type on each line. Without one, those of `init`, or of the first examples.")
      .path()
      .only_for("kind", taking("types"))
      .fixed();
}

}  // namespace cognate::tasks
