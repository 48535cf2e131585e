#include <ATen/ATen.h>

#include "base/json.h"
#include "infer/finite.h"
#include "tasks/scoring/similarity.h"
#include "tasks/types/baseline.h"
#include "tasks/types/spec.h"
#include "tasks/types/type_head.h"
#include "tasks/types/typed_code.h"

namespace cognate::tasks {
namespace {

/// Accuracy over all labels, and over those that are not `any`.
class TypeAccuracy {
 public:
  /// `rank` is that of the true type, from 1.
  void add(const std::string& prefix, std::string_view truth, int64_t rank) {
    for (const std::string suffix : {"", "_without_any"}) {
      if (!suffix.empty() && (truth == "$any$" || truth == "any")) continue;
      for (const int places : {1, 5}) {
        const std::string name = fmt::format("{}acc_at_{}{}", prefix, places, suffix);
        hits_[name] += rank <= places ? 1 : 0;
        ++counts_[name];
      }
    }
  }

  Scores scores(const distributed::Group& group) const {
    Tally hits;
    Tally counts;
    for (const std::string& message : group.gather(Json{{"hits", hits_}, {"counts", counts_}}.dump())) {
      const Json one = Json::parse(message);
      add_to(hits, one["hits"].get<Tally>());
      add_to(counts, one["counts"].get<Tally>());
    }
    Scores all;
    for (const auto& [name, count] : counts) all[name] = static_cast<double>(hits[name]) / static_cast<double>(count);
    return all;
  }

 private:
  Tally hits_;
  Tally counts_;
};

struct TypeGuess {
  int64_t best = 0;
  float probability = 0;
  int64_t rank = INT64_MAX;  // of the true type, which is never found if the model does not have it
};

/// For each name of the record.
std::vector<TypeGuess> guess_types(const models::Model& model, const data::Record& record,
                                   const std::map<std::string_view, size_t>& type_ids) {
  const at::NoGradGuard no_grad;
  const auto& head = model.part<TypeHead>();
  const std::vector<TypedWindow> windows = cut_into_windows(record, model.description());
  std::vector<std::span<const int32_t>> sequences;
  sequences.reserve(windows.size());
  for (const TypedWindow& window : windows) sequences.emplace_back(window.ids);
  std::vector<TypeGuess> guesses(record.values("names").size());
  const nn::MicroBatches inputs(std::move(sequences), model.compute());
  for (size_t i = 0; i < inputs.size(); ++i) {
    const nn::Sequences input = inputs[i];
    std::vector<data::Label> names;
    for (size_t j = 0; j < input.host_rows.size(); ++j) {
      const auto offset = static_cast<int32_t>(input.offsets[j]);
      for (const auto& [first, end, place] : windows[input.host_rows[j]].names)
        names.push_back({offset + first, offset + end, place});
    }
    const at::Tensor pooled = head.pool(model.encoder().states(input).tokens, names);
    const ScoreRows rows = [&](int64_t first, int64_t end) {
      const at::Tensor logits = head.logits(pooled.slice(0, first, end));
      infer::require_finite(logits);
      return logits.log_softmax(1);
    };
    for_each_row(names.size(), head.types().size(), rows, [&](size_t name, std::span<const float> row) {
      TypeGuess& guess = guesses[names[name].id];
      guess.best = std::ranges::max_element(row) - row.begin();
      guess.probability = std::exp(row[guess.best]);
      const auto truth = type_ids.find(record.values("labels")[names[name].id]);
      if (truth == type_ids.end()) return;
      // Itself, and all that are not below it.
      guess.rank = std::ranges::count_if(row, [own = row[truth->second]](float other) { return !(other < own); });
    });
  }
  return guesses;
}

void add_type_baselines(TypeBaseline& baseline, const data::Record& record, bool is_known, TypeAccuracy& accuracy) {
  if (is_known) baseline.count(record, -1);
  const TypeBaseline::Guesses majority = baseline.majority();
  std::map<std::string_view, TypeBaseline::Guesses> by_name;
  for (size_t i = 0; i < record.values("names").size(); ++i) {
    const std::string& name = record.values("names")[i];
    const std::string& truth = record.values("labels")[i];
    const auto rank_in = [&](const TypeBaseline::Guesses& guesses) {
      const auto found = std::ranges::find(guesses, truth);
      return found == guesses.end() ? INT64_MAX : 1 + (found - guesses.begin());
    };
    if (!by_name.contains(name)) by_name[name] = baseline.by_name(name, majority);
    accuracy.add("tfidf_", truth, rank_in(by_name[name]));
    accuracy.add("majority_", truth, rank_in(majority));
  }
  if (is_known) baseline.count(record, 1);
}

}  // namespace

Scores evaluate_types(const Evaluation& evaluation) {
  const std::vector<std::string>& types = evaluation.model.part<TypeHead>().types();
  std::map<std::string_view, size_t> type_ids;
  for (size_t i = 0; i < types.size(); ++i) type_ids.emplace(types[i], i);
  TypeAccuracy accuracy;
  const auto [first, end] = share_of(evaluation.records.size(), evaluation.group);
  const std::span<const data::Record> share = evaluation.records.subspan(first, end - first);
  for (const data::Record& record : share) {
    const std::vector<TypeGuess> guesses = guess_types(evaluation.model, record, type_ids);
    if (evaluation.write) {
      Json line{{"file", record.file}, {"line", record.line}, {"types", Json::array()}};
      for (size_t i = 0; i < guesses.size(); ++i) {
        const double probability = std::round(1e4 * guesses[i].probability) / 1e4;
        line["types"].push_back(
            {{"name", record.values("names")[i]}, {"type", types[guesses[i].best]}, {"probability", probability}});
        if (!record.values("lines").empty()) line["types"].back()["line"] = std::stoll(record.values("lines")[i]);
      }
      evaluation.write(to_text(line, -1));
    }
    if (!evaluation.scored) continue;
    for (size_t i = 0; i < guesses.size(); ++i) accuracy.add("", record.values("labels")[i], guesses[i].rank);
  }
  if (!evaluation.scored) return {};
  Scores scores = accuracy.scores(evaluation.group);
  evaluation.add_baselines(scores, [&] {
    TypeBaseline baseline(evaluation.known.empty() ? evaluation.records : evaluation.known);
    TypeAccuracy theirs;
    for (const data::Record& record : share) add_type_baselines(baseline, record, evaluation.known.empty(), theirs);
    return theirs.scores(evaluation.group);
  });
  return scores;
}

}  // namespace cognate::tasks
