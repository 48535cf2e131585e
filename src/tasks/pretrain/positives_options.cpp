#include "tasks/pretrain/positives_options.h"

namespace cognate::tasks {

void PositivesOptions::declare(TaskOptions& options, Section section) {
  auto& own = options.own.get<PositivesOptions>();
  section
      .add("positives.variants", &own.variants,
           "The weight of pairs that are two variants of one program. `auto` is 1 if the other two are 0, else 0.")
      .range(0, 1e6)
      .fixed();
  section.add("positives.spans", &own.spans, "The weight of pairs that are two parts of one program.")
      .range(0, 1e6)
      .fixed();
  section.add("positives.neighbours", &own.neighbours, "The weight of pairs that are a program and a similar one.")
      .range(0, 1e6)
      .fixed();
  section.check({"positives.variants", "positives.spans", "positives.neighbours"}, [&own]() -> std::string {
    if (own.variant_weight() + own.spans + own.neighbours > 0) return "";
    return "objective.positives are all 0, so there would be no pairs; give one of them a weight";
  });

  section.add("mining.pool", &own.mining.pool, "The most examples among which neighbours are mined at once.")
      .range(2, 1 << 20)
      .fixed();
  section.add("mining.every", &own.mining.every, "Steps after which they are mined again, with the encoder's help.")
      .range(1)
      .fixed();
  section.add("mining.resolution", &own.mining.resolution, "Higher gives more and smaller groups of neighbours.")
      .range(0, 1e6)
      .above_least()
      .fixed();
  section.check({"mining.pool", "mining.every", "mining.resolution", "positives.neighbours"}, [&own]() -> std::string {
    if (own.neighbours > 0 || own.mining == MiningOptions()) return "";
    return "objective.mining does not apply without neighbours; remove it, or set objective.positives.neighbours";
  });
}

}  // namespace cognate::tasks
