#include "tasks/generation/baselines.h"

#include "metrics/name_contexts.h"
#include "metrics/ranking.h"
#include "metrics/word_copier.h"
#include "tasks/scoring/similarity.h"

namespace cognate::tasks {
namespace {

/// For each query, the answer of the nearest document that `is_barred(query, document)` allows.
template <typename Barred>
std::vector<std::string> answers_of_nearest(std::span<const std::string> queries, const metrics::TfIdf& index,
                                            std::span<const std::string> answers, const Barred& is_barred) {
  std::vector<std::string> outputs;
  for_each_row(queries.size(), answers.size(), lexical_rows(index, queries),
               [&](size_t query, std::span<const float> row) {
                 std::optional<size_t> best;
                 for (size_t i = 0; i < row.size(); ++i) {
                   if ((!best || row[i] > row[*best]) && !is_barred(query, i)) best = i;
                 }
                 outputs.push_back(best ? answers[*best] : "");
               });
  return outputs;
}

void add_copiers(NameGuesses& guesses, std::span<const metrics::NamedProgram> scored,
                 std::span<const metrics::NamedProgram> known) {
  for (const auto& [baseline, learns] : {std::pair{"commonest", false}, {"copy", true}}) {
    const metrics::WordCopier copier(known.empty() ? scored : known, learns);
    std::vector<std::string>& all = guesses[baseline];
    for (const metrics::NamedProgram& one : scored) all.insert(all.end(), one.names.size(), copier(one, known.empty()));
  }
}

std::vector<metrics::NamedProgram> with_own_names(std::span<const data::Record> records) {
  std::vector<metrics::NamedProgram> all;
  for (const data::Record& record : records) all.push_back({record.text("code"), {record.text("name")}});
  return all;
}

/// The hidden names of some programs, in order.
struct HiddenNames {
  explicit HiddenNames(std::span<const augment::Obfuscation> all) {
    for (const augment::Obfuscation& one : all) {
      metrics::NamedProgram& program = programs.emplace_back(one.code);
      for (const auto& [placeholder, name] : one.names) {
        program.names.push_back(name);
        names.push_back(name);
        placeholders.push_back(placeholder);
        contexts.push_back(metrics::describe_context(one.code, placeholder));
        owners.push_back(programs.size());
      }
    }
  }

  std::vector<metrics::NamedProgram> programs;
  std::vector<std::string> names, placeholders, contexts;
  std::vector<size_t> owners;
};

std::vector<std::string> commonest_of_placeholder(const HiddenNames& scored, const HiddenNames& known) {
  std::map<std::string, Tally> usual;
  for (size_t i = 0; i < known.names.size(); ++i) ++usual[known.placeholders[i]][known.names[i]];
  std::vector<std::string> guesses;
  for (size_t i = 0; i < scored.names.size(); ++i) {
    const auto others = [&](const auto& entry) {
      return entry.second - (&scored == &known && entry.first == scored.names[i] ? 1 : 0);
    };
    const Tally& counts = usual[scored.placeholders[i]];
    const auto commonest = std::ranges::max_element(counts, {}, others);
    guesses.push_back(commonest == counts.end() || others(*commonest) == 0 ? "" : commonest->first);
  }
  return guesses;
}

}  // namespace

std::vector<std::string> copy_from_nearest(const Evaluation& evaluation, std::string_view field) {
  const std::span<const data::Record> known = evaluation.known.empty() ? evaluation.records : evaluation.known;
  const std::vector<std::string> programs = texts_of(known, "code");
  const std::vector<std::string> sources = texts_of(evaluation.records, "code");
  return answers_of_nearest(sources, metrics::TfIdf(programs), texts_of(known, field), [&](size_t query, size_t other) {
    return evaluation.known.empty() && programs[other] == sources[query];
  });
}

NameGuesses guess_function_names(const Evaluation& evaluation) {
  NameGuesses guesses{{"tfidf", copy_from_nearest(evaluation, "name")}};
  add_copiers(guesses, with_own_names(evaluation.records), with_own_names(evaluation.known));
  return guesses;
}

NameGuesses guess_hidden_names(std::span<const augment::Obfuscation> scored,
                               std::span<const augment::Obfuscation> known) {
  const HiddenNames asked(scored);
  const HiddenNames given(known);
  const HiddenNames& learnt = known.empty() ? asked : given;
  const auto is_own = [&](size_t query, size_t other) {
    return known.empty() && asked.owners[query] == asked.owners[other];
  };
  NameGuesses guesses{
      {"majority", commonest_of_placeholder(asked, learnt)},
      {"tfidf", answers_of_nearest(asked.contexts, metrics::TfIdf(learnt.contexts, metrics::kContextTerms),
                                   learnt.names, is_own)}};
  add_copiers(guesses, asked.programs, given.programs);
  return guesses;
}

}  // namespace cognate::tasks
