#include <ATen/Parallel.h>
#include <numeric>

#include <algorithm>
#include <numeric>
#include <set>

#include "base/json.h"
#include "metrics/pair_scores.h"
#include "metrics/ranking.h"
#include "tasks/clones/spec.h"
#include "tasks/scoring/similarity.h"

namespace cognate::tasks {
namespace {

using metrics::Relevance;

/// Which programs are clones of which.
class Classes {
 public:
  explicit Classes(std::span<const data::Record> records) {
    std::map<uint64_t, std::set<uint64_t>> by_text;
    for (const data::Record& record : records) {
      labels_.push_back(record.text("label").empty() ? labels_.size() : hash_bytes(record.text("label")));
      members_[labels_.back()].push_back(labels_.size() - 1);
      by_text[record.programs_hash()].insert(labels_.back());
    }
    for (size_t i = 0; i < records.size(); ++i) {
      const std::set<uint64_t>& all = by_text[records[i].programs_hash()];
      if (all.size() == 1 || records[i].text("label").empty()) continue;
      const auto [entry, fresh] = shared_.try_emplace(records[i].programs_hash(), all);
      in_several_.emplace(i, &entry->second);
    }
  }

  size_t size() const { return labels_.size(); }
  size_t mates(size_t query) const { return members_.at(labels_[query]).size() - 1; }

  /// A text that stands in several classes is no negative for a member of any of them.
  std::vector<Relevance> relevance(size_t query) const {
    std::vector<Relevance> all(size(), Relevance::kWrong);
    for (const auto& [other, labels] : in_several_) {
      if (labels->contains(labels_[query])) all[other] = Relevance::kIgnored;
    }
    const auto mark = [&](uint64_t label, Relevance relevance) {
      for (const size_t member : members_.at(label)) all[member] = relevance;
    };
    if (const auto own = in_several_.find(query); own != in_several_.end()) {
      for (const uint64_t label : *own->second) mark(label, Relevance::kIgnored);
    }
    mark(labels_[query], Relevance::kRight);
    all[query] = Relevance::kIgnored;
    return all;
  }

 private:
  std::vector<uint64_t> labels_;
  std::map<uint64_t, std::vector<size_t>> members_;
  std::map<uint64_t, std::set<uint64_t>> shared_;  // the labels of each text that has several
  std::map<size_t, const std::set<uint64_t>*> in_several_;
};

/// AP@R of each query in a block of rows, on all threads; 0 for one without class-mates.
void rank_class_mates(const Classes& classes, const at::Tensor& block, int64_t first, std::vector<double>& precisions) {
  at::parallel_for(first, first + block.size(0), 1, [&](int64_t from, int64_t to) {
    for (int64_t query = from; query < to; ++query) {
      const size_t mates = classes.mates(query);
      if (mates == 0) continue;
      const std::span row(block.const_data_ptr<float>() + (query - first) * classes.size(), classes.size());
      precisions[query] =
          metrics::average_precision(metrics::ranks_of_right(row, classes.relevance(query), mates), mates);
    }
  });
}

/// Each pair counts once, with the earlier program as its query.
Scores clone_scores(const Classes& classes, const ScoreRows& rows, const std::string& prefix) {
  double queries = 0;
  uint64_t others = 0;
  for (size_t query = 0; query < classes.size(); ++query) {
    queries += classes.mates(query) > 0 ? 1 : 0;
    others += classes.size() - 1 - classes.mates(query);
  }
  metrics::PairScores pairs;
  pairs.expect_wrong(others / 2);
  std::vector<double> precisions(classes.size());
  const auto ranked_rows = [&](int64_t first, int64_t end) {
    at::Tensor block = rows(first, end).to(at::kCPU, at::kFloat).contiguous();
    rank_class_mates(classes, block, first, precisions);
    return block;
  };
  for_each_row(classes.size(), classes.size(), ranked_rows, [&](size_t query, std::span<const float> row) {
    const std::vector<Relevance> relevance = classes.relevance(query);
    for (size_t other = query + 1; other < row.size(); ++other) {
      if (relevance[other] != Relevance::kIgnored) pairs.add(row[other], relevance[other] == Relevance::kRight);
    }
  });
  const double sum = std::accumulate(precisions.begin(), precisions.end(), 0.0);
  if (!pairs.can_separate()) return {};
  const metrics::Separation separation = pairs.separation();
  return {{prefix + "map_at_r", sum / queries},
          {prefix + "auroc", separation.auroc},
          {prefix + "average_precision", separation.average_precision}};
}

/// The lowest score of any version of the query for a clone, and the highest for any other program.
ScoreRows worst_of(const Classes& classes, std::span<const ScoreRows> versions) {
  return [&classes, versions](int64_t first, int64_t end) {
    const at::Tensor right = at::empty({end - first, static_cast<int64_t>(classes.size())}, at::kBool);
    for (int64_t query = first; query < end; ++query) {
      std::ranges::transform(classes.relevance(query), right[query - first].data_ptr<bool>(),
                             [](Relevance one) { return one == Relevance::kRight; });
    }
    at::Tensor worst = versions[0](first, end).cpu();
    for (const ScoreRows& version : versions.subspan(1)) {
      const at::Tensor scores = version(first, end).cpu();
      worst = at::where(right, at::minimum(worst, scores), at::maximum(worst, scores));
    }
    return worst;
  };
}

/// [copy][record], by the transforms that keep behaviour. The first copies do not depend on how many there are.
std::vector<std::vector<std::string>> transformed_copies(const Evaluation& evaluation) {
  augment::AugmentOptions options;
  options.keep_behaviour();
  augment::NamePool names;
  for (size_t i = 0; i < evaluation.records.size() && !names.is_full(); ++i) {
    names.add(evaluation.records[i].text("code"), evaluation.records[i].text("language"));
  }
  std::vector copies(evaluation.adversarial, std::vector<std::string>(evaluation.records.size()));
  std::vector<char> unparsed(evaluation.records.size());
  at::parallel_for(0, std::ssize(evaluation.records), 8, [&](int64_t first, int64_t end) {
    Tally unused;
    for (int64_t i = first; i < end; ++i) {
      const data::Record& record = evaluation.records[i];
      const augment::Augmenter augmenter(record.text("code"), record.text("language"), options);
      unparsed[i] = augmenter.fault().empty() ? 0 : 1;
      std::vector<std::string> texts{std::string(record.text("code"))};
      for (auto& copy : copies) {
        augmenter.add_variant(texts, Random(record.programs_hash()).with(texts.size()), names.names(), unused);
        copy[i] = texts.back();
      }
    }
  });
  evaluation.tally["unparsed"] += std::ranges::count(unparsed, 1);
  return copies;
}

Scores lexical_clone_scores(const Classes& classes, std::span<const std::string> programs,
                            std::span<const std::vector<std::string>> copies, const metrics::Terms& terms,
                            const std::string& prefix) {
  const metrics::TfIdf tfidf(programs, terms);
  std::vector<ScoreRows> versions{lexical_rows(tfidf, programs)};
  Scores scores = clone_scores(classes, versions[0], prefix);
  for (const std::vector<std::string>& copy : copies) versions.push_back(lexical_rows(tfidf, copy));
  if (!copies.empty()) scores.merge(clone_scores(classes, worst_of(classes, versions), prefix + "adversarial_"));
  return scores;
}

/// As CodeXGLUE's evaluator takes them.
void write_clone_answers(const Evaluation& evaluation, const Classes& classes, const ScoreRows& rows) {
  constexpr int64_t kUsualAnswers = 10;
  for_each_row(classes.size(), classes.size(), rows, [&](size_t query, std::span<const float> row) {
    const auto mates = static_cast<int64_t>(classes.mates(query));
    std::vector<bool> is_query(row.size());
    is_query[query] = true;
    const data::Record& record = evaluation.records[query];
    Json line{{"index", index_of(record)}, {"file", record.file}, {"line", record.line}, {"answers", Json::array()}};
    for (const size_t best : metrics::best_candidates(
             row, evaluation.top > 0 ? evaluation.top : std::max(mates, kUsualAnswers), is_query)) {
      line["answers"].push_back(index_of(evaluation.records[best]));
    }
    evaluation.write(to_text(line, -1));
  });
}

}  // namespace

Scores evaluate_clones(const Evaluation& evaluation) {
  const auto embed = [&](std::span<const std::string> texts, Tally& tally) {
    return embed_together(evaluation.model, evaluation.model.encoder(), texts, evaluation.compared_pooling(),
                          evaluation.group, tally, {}, texts_of(evaluation.records, "language"));
  };
  const std::vector<std::string> programs = texts_of(evaluation.records, "code");
  const Classes classes(evaluation.records);
  const at::Tensor vectors = embed(programs, evaluation.tally);
  std::vector<ScoreRows> ours{cosine_rows(vectors, vectors)};
  if (evaluation.write) write_clone_answers(evaluation, classes, ours[0]);
  if (!evaluation.scored) return {};
  Scores scores = clone_scores(classes, ours[0], "");
  const auto copies =
      evaluation.adversarial > 0 ? transformed_copies(evaluation) : std::vector<std::vector<std::string>>();
  for (const std::vector<std::string>& copy : copies) {
    Tally unused;
    ours.push_back(cosine_rows(embed(copy, unused), vectors));
  }
  if (!copies.empty()) scores.merge(clone_scores(classes, worst_of(classes, ours), "adversarial_"));
  evaluation.add_baselines(scores, [&] {
    Scores both = lexical_clone_scores(classes, programs, copies, metrics::kSubtokens, "tfidf_");
    both.merge(lexical_clone_scores(classes, programs, copies, metrics::kNgrams, "ngram_"));
    return both;
  });
  return scores;
}

}  // namespace cognate::tasks
