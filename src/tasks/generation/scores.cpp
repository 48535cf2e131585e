#include <algorithm>
#include <sstream>

#include "augment/obfuscation.h"
#include "base/json.h"
#include "infer/beam_search.h"
#include "infer/embed.h"
#include "metrics/overlap.h"
#include "metrics/ranking.h"
#include "models/decoders/decoder.h"
#include "tasks/generation/spec.h"
#include "tasks/scoring/similarity.h"

namespace cognate::tasks {
namespace {

/// The decoder's output for each source, on every rank.
std::vector<std::string> generate(const Evaluation& evaluation, std::span<const std::string> sources) {
  const models::Description& description = evaluation.model.description();
  const auto [first, end] = share_of(sources.size(), evaluation.group);
  const auto encoded = infer::encode_all(description, sources.subspan(first, end - first));
  evaluation.tally["truncated"] += std::ranges::count_if(encoded, &tokenize::Encoded::truncated);
  std::string own;
  for (const infer::Hypothesis& best : infer::beam_search(
           evaluation.model, infer::ids_of(encoded),
           evaluation.beam > 0 ? evaluation.beam : evaluation.model.part<models::Decoder>().options().beam)) {
    own += infer::decode_output(description.tokenizer, best.ids) + '\n';
  }
  std::vector<std::string> outputs;
  for (const std::string& share : evaluation.group.gather(own)) {
    std::istringstream lines(share);
    for (std::string line; std::getline(lines, line);) outputs.push_back(line);
  }
  return outputs;
}

/// For each record, the `field` of the known function that is nearest by TF-IDF. Where the records stand in for known
/// ones, it is never a copy of itself.
std::vector<std::string> copy_from_nearest(const Evaluation& evaluation, std::span<const std::string> sources,
                                           std::string_view field) {
  const std::span<const data::Record> known = evaluation.known.empty() ? evaluation.records : evaluation.known;
  const std::vector<std::string> programs = texts_of(known, "code");
  const metrics::TfIdf index(programs);
  std::vector<std::string> outputs;
  for_each_row(sources.size(), known.size(), lexical_rows(index, sources),
               [&](size_t query, std::span<const float> row) {
                 std::vector<bool> is_copy(known.size());
                 for (size_t i = 0; i < known.size() && evaluation.known.empty(); ++i)
                   is_copy[i] = programs[i] == sources[query];
                 const std::vector<size_t> best = metrics::best_candidates(row, 1, is_copy);
                 outputs.emplace_back(best.empty() ? "" : known[best[0]].text(field));
               });
  return outputs;
}

void add_overlap(Scores& sums, const std::string& prefix, std::string_view predicted, std::string_view truth) {
  const metrics::Overlap overlap = metrics::subtoken_overlap(predicted, truth);
  sums[prefix + "precision"] += overlap.precision;
  sums[prefix + "recall"] += overlap.recall;
  sums[prefix + "f1"] += overlap.f1;
}

/// What `output` gives for the placeholder, however a tokenizer has spaced and cased that.
std::string recovered_name(const std::string& output, const std::string& placeholder) {
  const std::vector<std::string> wanted = metrics::name_parts(placeholder);
  std::istringstream entries(output);
  for (std::string entry; std::getline(entries, entry, '|');) {
    const std::vector<std::string> parts = metrics::name_parts(entry);
    if (parts.size() < wanted.size() || !std::equal(wanted.begin(), wanted.end(), parts.begin())) continue;
    return entry.substr(entry.find(wanted.back()) + wanted.back().size());
  }
  return "";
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
  const auto& copied = evaluation.cache.get("copied", [&] { return copy_from_nearest(evaluation, sources, "name"); });
  Scores sums;
  for (size_t i = 0; i < outputs.size(); ++i) {
    add_overlap(sums, "", outputs[i], evaluation.records[i].text("name"));
    add_overlap(sums, "tfidf_", copied[i], evaluation.records[i].text("name"));
  }
  return averaged(sums, outputs.size());
}

Scores evaluate_summaries(const Evaluation& evaluation) {
  const std::vector<std::string> sources = texts_of(evaluation.records, "code");
  const std::vector<std::string> outputs = generate(evaluation, sources);
  for (size_t i = 0; i < outputs.size() && evaluation.write; ++i) {
    evaluation.write(fmt::format("{}\t{}\n", printable(index_of(evaluation.records[i])), outputs[i]));
  }
  if (!evaluation.scored) return {};
  const auto& copied =
      evaluation.cache.get("copied", [&] { return copy_from_nearest(evaluation, sources, "docstring"); });
  Scores sums;
  for (size_t i = 0; i < outputs.size(); ++i) {
    sums["bleu"] += metrics::sentence_bleu(outputs[i], evaluation.records[i].text("docstring"));
    sums["tfidf_bleu"] += metrics::sentence_bleu(copied[i], evaluation.records[i].text("docstring"));
  }
  return averaged(sums, outputs.size());
}

/// To be scored, half the names of each program are hidden, the same at every call; the mean is over those names. To
/// predict, the code is taken as it stands. The baseline gives each placeholder its commonest name.
Scores evaluate_deobfuscation(const Evaluation& evaluation) {
  const auto& hidden = evaluation.cache.get("hidden", [&] {
    return obfuscate_all(evaluation.scored ? evaluation.records : evaluation.records.first(0), evaluation.grammars);
  });
  std::vector<std::string> sources = texts_of(evaluation.records, "code");
  for (size_t i = 0; i < hidden.size(); ++i) sources[i] = hidden[i].code;
  const std::vector<std::string> outputs = generate(evaluation, sources);
  for (size_t i = 0; i < outputs.size() && evaluation.write; ++i) {
    const data::Record& record = evaluation.records[i];
    evaluation.write(
        to_text({{"file", record.file}, {"line", record.line}, {"code", sources[i]}, {"prediction", outputs[i]}}, -1));
  }
  std::map<std::string, Tally> usual;
  for (const augment::Obfuscation& one :
       evaluation.known.empty() ? hidden : obfuscate_all(evaluation.known, evaluation.grammars)) {
    for (const auto& [placeholder, name] : one.names) ++usual[placeholder][name];
  }
  Scores sums;
  size_t names = 0;
  for (size_t i = 0; i < hidden.size(); ++i) {
    for (const auto& [placeholder, name] : hidden[i].names) {
      const auto others = [&](const auto& entry) {
        return entry.second - (evaluation.known.empty() && entry.first == name ? 1 : 0);
      };
      const Tally& counts = usual[placeholder];
      const auto commonest = std::ranges::max_element(counts, {}, others);
      add_overlap(sums, "majority_", commonest == counts.end() || others(*commonest) == 0 ? "" : commonest->first,
                  name);
      add_overlap(sums, "", recovered_name(outputs[i], placeholder), name);
      ++names;
    }
  }
  return averaged(sums, names);
}

}  // namespace cognate::tasks
