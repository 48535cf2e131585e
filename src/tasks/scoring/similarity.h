#pragma once

// Scoring every query against every candidate, a few rows at a time.

#include <functional>
#include <span>
#include <string>

#include <ATen/Parallel.h>
#include "base/tally.h"
#include "distributed/group.h"
#include "infer/prompts.h"
#include "metrics/tfidf.h"
#include "models/model.h"

namespace cognate::tasks {

/// The items [first, end) that fall to this rank.
std::pair<size_t, size_t> share_of(size_t items, const distributed::Group& group);
/// `fill` gives this rank's rows, and every rank gets all: [items, width] on the device.
at::Tensor gather_rows(const models::Model& model, const distributed::Group& group, size_t items, int64_t width,
                       const std::function<at::Tensor(size_t first, size_t end)>& fill);
/// Every rank has all the texts, and encodes its share. It counts those of them that are "truncated".
at::Tensor embed_together(const models::Model& model, const models::Encoder& encoder,
                          std::span<const std::string> texts, std::string_view pooling, const distributed::Group& group,
                          Tally& tally, const infer::Prompt& prompt = {}, std::span<const std::string> languages = {});

/// [end - first, candidates]
using ScoreRows = std::function<at::Tensor(int64_t first, int64_t end)>;

ScoreRows cosine_rows(const at::Tensor& queries, const at::Tensor& candidates);
/// By a `metrics::TfIdf` or `Bm25` of the candidates. It refers to both.
template <typename Index>
ScoreRows lexical_rows(const Index& candidates, std::span<const std::string> queries) {
  return [&candidates, queries](int64_t first, int64_t end) {
    const auto width = static_cast<int64_t>(candidates.documents());
    at::Tensor rows = at::zeros({end - first, width});
    const std::span all(rows.data_ptr<float>(), rows.numel());
    at::parallel_for(0, end - first, 1, [&](int64_t from, int64_t to) {
      candidates.add_similarities_to(queries.subspan(first + from, to - from),
                                     all.subspan(from * width, (to - from) * width));
    });
    return rows;
  };
}

void for_each_row(size_t queries, size_t candidates, const ScoreRows& rows,
                  const std::function<void(size_t query, std::span<const float> scores)>& use);

}  // namespace cognate::tasks
