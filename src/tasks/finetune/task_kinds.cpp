#include "tasks/finetune/task_kinds.h"

#include <algorithm>
#include <array>

namespace cognate::tasks {

using Refine = data::Items(data::Record, data::Use);
using MakeTask = std::unique_ptr<Task>(const TaskSetting&);
using Evaluate = Scores(const Evaluation&);
Refine refine_classes, refine_searchable, refine_documented, refine_documented_first_edition, refine_named,
    refine_named_first_edition, refine_typed, refine_obfuscable;
MakeTask make_clones, make_search, make_trace, make_types, make_generation;
Evaluate evaluate_clones, evaluate_search, evaluate_trace, evaluate_types, evaluate_names, evaluate_summaries,
    evaluate_deobfuscation;

constexpr std::array kTaskKinds{
    TaskKind{"clones", data::Layout::kClasses, refine_classes, make_clones, evaluate_clones, "map_at_r",
             "two classes, one with two members or more", false},
    TaskKind{"search", data::Layout::kDocumented, refine_searchable, make_search, evaluate_search, "mrr",
             "two functions, one with a docstring", false, refine_documented_first_edition},
    TaskKind{"trace", data::Layout::kTraceTables, nullptr, make_trace, evaluate_trace, "map",
             "a link, and a pair that is not linked", false},
    TaskKind{"types", data::Layout::kTypedLines, refine_typed, make_types, evaluate_types, "acc_at_1",
             "a labelled name", true},
    TaskKind{"names", data::Layout::kCode, refine_named, make_generation, evaluate_names, "f1",
             "a function with a name", true, refine_named_first_edition},
    TaskKind{"summaries", data::Layout::kDocumented, refine_documented, make_generation, evaluate_summaries, "bleu",
             "a function with a docstring", true, refine_documented_first_edition},
    TaskKind{"deobfuscate", data::Layout::kCode, refine_obfuscable, make_generation, evaluate_deobfuscation, "f1",
             "code that parses and declares a name", true},
};

data::TaskFormat TaskKind::task_format(data::Use use, data::Edition edition) const {
  const bool as_first = edition == data::Edition::kFirst && refine_first_edition != nullptr;
  return {std::string(name), layout, use, as_first ? refine_first_edition : refine};
}

const TaskKind& task_kind(std::string_view name) {
  const auto* found = std::ranges::find(kTaskKinds, name, &TaskKind::name);
  if (found == kTaskKinds.end()) throw std::logic_error("no task is called " + std::string(name));
  return *found;
}

std::vector<std::string> task_names() {
  std::vector<std::string> names;
  for (const TaskKind& kind : kTaskKinds) {
    if (kind.name != "deobfuscate") names.emplace_back(kind.name);
  }
  return names;
}

void TaskOptions::declare(Section section) {
  section.add("kind", &kind, "What `cognate finetune` trains for; left out, `clones`.").choices(task_names()).fixed();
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
      .only_for("kind", {"clones", "search"});
  section.add("hard_negatives", &hard_negatives, "Functions that TF-IDF finds for each text, added to the batch.")
      .range(0, 32)
      .only_for("kind", {"search"});
  section
      .add("architecture", &architecture, "One encoder for both sides, one for each, or one that reads them together.")
      .choices({"siamese", "twin", "cross"})
      .only_for("kind", {"trace"})
      .fixed();
  section.add("negatives", &negatives, "Wrong commits for each link: half the hardest, and half at random.")
      .range(1, 32)
      .only_for("kind", {"trace"});
  section
      .add("types", &types,
           "A file with one type on each line. Without one, those of `init`, or of the first examples.")
      .path()
      .only_for("kind", {"types"})
      .fixed();
}

void Evaluation::add_baselines(Scores& scores, const std::function<Scores()>& score) const {
  const Scores& baselines = memo.get("baselines", score);
  scores.insert(baselines.begin(), baselines.end());
}

std::string Evaluation::vector_kind() const {
  return pooling.empty() ? model.description().compared_pooling() : pooling;
}

std::vector<std::string> texts_of(std::span<const data::Record> records, std::string_view field) {
  std::vector<std::string> texts;
  texts.reserve(records.size());
  for (const data::Record& record : records) texts.emplace_back(record.text(field));
  return texts;
}

std::string index_of(const data::Record& record) {
  return record.text("index").empty() ? std::to_string(record.id) : std::string(record.text("index"));
}

}  // namespace cognate::tasks
