#include <charconv>

#include "base/json.h"
#include "metrics/ranking.h"
#include "tasks/finetune/task_kinds.h"
#include "tasks/similarity.h"

namespace cognate::tasks {
namespace {

/// CodeXGLUE's evaluator for search compares numbers.
Json as_number_if_one(const std::string& index) {
  int64_t number = 0;
  std::from_chars(index.data(), index.data() + index.size(), number);
  return std::to_string(number) == index ? Json(number) : Json(index);
}

}  // namespace

/// Each docstring against all functions. A copy of its own function is no wrong answer.
Scores evaluate_search(const Trial& trial) {
  using metrics::Relevance;
  constexpr int64_t kUsualAnswers = 100;
  const std::vector<std::string> programs = texts_of(trial.records, "code");
  std::vector<std::string> texts;
  std::vector<size_t> owners;
  std::vector<uint64_t> hashes;
  for (const data::Record& record : trial.records) {
    if (!record.text("docstring").empty()) {
      texts.emplace_back(record.text("docstring"));
      owners.push_back(hashes.size());
    }
    hashes.push_back(record.programs_hash());
  }
  if (texts.empty()) throw InputError("no row has a docstring to search with; add `docstring` or `docstring_tokens`");
  const auto relevance_for = [&](size_t query) {
    std::vector<Relevance> relevance;
    relevance.reserve(hashes.size());
    for (const uint64_t hash : hashes)
      relevance.push_back(hash == hashes[owners[query]] ? Relevance::kIgnored : Relevance::kWrong);
    relevance[owners[query]] = Relevance::kRight;
    return relevance;
  };
  const auto embed = [&](const models::Encoder& encoder, std::span<const std::string> all) {
    return embed_together(trial.model, encoder, all, trial.vector_kind(), trial.group, trial.tally);
  };
  const at::Tensor queries = embed(trial.model.text_encoder(), texts);
  const ScoreRows ours = cosine_rows(queries, embed(trial.model.encoder(), programs));

  if (trial.write) {
    for_each_row(texts.size(), programs.size(), ours, [&](size_t query, std::span<const float> row) {
      const data::Record& record = trial.records[owners[query]];
      Json line{{"index", index_of(record)}, {"answers", Json::array()}};
      if (!record.text("url").empty()) line["url"] = record.text("url");
      for (const size_t best :
           metrics::best_candidates(row, relevance_for(query), trial.top > 0 ? trial.top : kUsualAnswers)) {
        line["answers"].push_back(as_number_if_one(index_of(trial.records[best])));
      }
      trial.write(to_text(line, -1));
    });
  }
  if (!trial.scored || texts.size() < 2) return {};
  const auto score = [&](const std::string& prefix, const ScoreRows& rows) {
    Scores sums;
    for_each_row(texts.size(), programs.size(), rows, [&](size_t query, std::span<const float> row) {
      const std::vector<int64_t> ranks = metrics::ranks_of_right(row, relevance_for(query));
      sums[prefix + "mrr"] += metrics::reciprocal_rank(ranks);
      for (const int64_t places : {1, 5, 10}) {
        sums[fmt::format("{}recall_at_{}", prefix, places)] +=
            static_cast<double>(metrics::hits_in_first(ranks, places));
      }
    });
    return averaged(sums, texts.size());
  };
  Scores scores = score("", ours);
  trial.add_baselines(scores, [&] { return score("tfidf_", tfidf_rows(metrics::TfIdf(programs), texts)); });
  return scores;
}

}  // namespace cognate::tasks
