#include <algorithm>

#include "augment/obfuscation.h"
#include "base/json.h"
#include "metrics/overlap.h"
#include "tasks/generation/baselines.h"
#include "tasks/generation/hidden_names.h"
#include "tasks/generation/outputs.h"
#include "tasks/generation/spec.h"

namespace cognate::tasks {
namespace {

Scores score_names(std::span<const std::string> predicted, std::span<const std::string> truths,
                   const std::string& prefix) {
  Scores sums;
  for (size_t i = 0; i < truths.size(); ++i) {
    const metrics::Overlap overlap = metrics::subtoken_overlap(predicted[i], truths[i]);
    sums[prefix + "precision"] += overlap.precision;
    sums[prefix + "recall"] += overlap.recall;
    sums[prefix + "f1"] += overlap.f1;
  }
  return averaged(sums, truths.size());
}

Scores score_guesses(const NameGuesses& guesses, std::span<const std::string> truths) {
  Scores scores;
  for (const auto& [baseline, names] : guesses) scores.merge(score_names(names, truths, baseline + "_"));
  return scores;
}

std::vector<augment::Obfuscation> obfuscate_all(std::span<const data::Record> records, augment::Grammars grammars) {
  constexpr double kShareOfNamesHidden = 0.5;
  std::vector<augment::Obfuscation> all;
  for (const data::Record& record : records) {
    all.push_back(augment::obfuscate(record.programs().front(), record.text("language"), kShareOfNamesHidden,
                                     Random(record.programs_hash()), grammars));
  }
  return all;
}

/// `hidden` is empty in a prediction.
std::vector<std::string> write_dictionaries(const Evaluation& evaluation, std::span<const std::string> sources,
                                            std::span<const augment::Obfuscation> hidden) {
  if (!evaluation.model.description().task.heads.contains(kOneByOneKey)) return generate(evaluation, sources);
  if (evaluation.scored) return ask_one_by_one(evaluation, hidden);
  std::vector<augment::Obfuscation> found;
  found.reserve(sources.size());
  for (size_t i = 0; i < sources.size(); ++i)
    found.push_back(
        augment::find_placeholders(sources[i], evaluation.records[i].text("language"), evaluation.grammars));
  return ask_one_by_one(evaluation, found);
}

}  // namespace

Scores evaluate_names(const Evaluation& evaluation) {
  const std::vector<std::string> sources = texts_of(evaluation.records, "code");
  const std::vector<std::string> outputs = generate(evaluation, sources);
  for (size_t i = 0; i < outputs.size() && evaluation.write; ++i) {
    const data::Record& record = evaluation.records[i];
    evaluation.write(to_text(
        {{"file", record.file}, {"line", record.line}, {"name", record.text("name")}, {"prediction", outputs[i]}}, -1));
  }
  if (!evaluation.scored) return {};
  const std::vector<std::string> truths = texts_of(evaluation.records, "name");
  Scores scores = score_names(outputs, truths, "");
  evaluation.add_baselines(scores, [&] { return score_guesses(guess_function_names(evaluation), truths); });
  return scores;
}

Scores evaluate_summaries(const Evaluation& evaluation) {
  const std::vector<std::string> sources = texts_of(evaluation.records, "code");
  const std::vector<std::string> outputs = generate(evaluation, sources);
  for (size_t i = 0; i < outputs.size() && evaluation.write; ++i) {
    evaluation.write(fmt::format("{}\t{}\n", printable(index_of(evaluation.records[i])), outputs[i]));
  }
  if (!evaluation.scored) return {};
  const auto& copied = evaluation.cache.get("copied", [&] { return copy_from_nearest(evaluation, "docstring"); });
  Scores sums;
  for (size_t i = 0; i < outputs.size(); ++i) {
    sums["bleu"] += metrics::sentence_bleu(outputs[i], evaluation.records[i].text("docstring"));
    sums["tfidf_bleu"] += metrics::sentence_bleu(copied[i], evaluation.records[i].text("docstring"));
  }
  return averaged(sums, outputs.size());
}

/// To be scored, half the names of each program are hidden, the same at every call; the mean is over those names. To
/// predict, the code is taken as it stands.
Scores evaluate_deobfuscation(const Evaluation& evaluation) {
  const auto& hidden = evaluation.cache.get("hidden", [&] {
    return obfuscate_all(evaluation.scored ? evaluation.records : evaluation.records.first(0), evaluation.grammars);
  });
  std::vector<std::string> sources = texts_of(evaluation.records, "code");
  for (size_t i = 0; i < hidden.size(); ++i) sources[i] = hidden[i].code;
  const std::vector<std::string> outputs = write_dictionaries(evaluation, sources, hidden);
  for (size_t i = 0; i < outputs.size() && evaluation.write; ++i) {
    const data::Record& record = evaluation.records[i];
    evaluation.write(
        to_text({{"file", record.file}, {"line", record.line}, {"code", sources[i]}, {"prediction", outputs[i]}}, -1));
  }
  std::vector<std::string> recovered;
  std::vector<std::string> truths;
  for (size_t i = 0; i < hidden.size(); ++i) {
    for (const auto& [placeholder, name] : hidden[i].names) {
      recovered.push_back(recovered_name(outputs[i], placeholder));
      truths.push_back(name);
    }
  }
  if (truths.empty()) return {};
  Scores scores = score_names(recovered, truths, "");
  evaluation.add_baselines(scores, [&] {
    return score_guesses(guess_hidden_names(hidden, obfuscate_all(evaluation.known, evaluation.grammars)), truths);
  });
  return scores;
}

}  // namespace cognate::tasks
