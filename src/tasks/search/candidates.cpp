#include "tasks/search/candidates.h"

#include <unordered_map>

namespace cognate::tasks {

BatchCandidates::BatchCandidates(const Step& step, int64_t views, bool distinct)
    : views_(views), candidate_of_row_(views * step.batch().size, -1) {
  const data::Batch& batch = step.batch();
  const at::Tensor host_tags = step.gather_host_tags(views);
  const auto tag = host_tags.accessor<int64_t, 2>();
  std::vector<int64_t> rows;
  std::unordered_map<int64_t, int64_t> by_content;
  for (int64_t row = batch.size; row < views * batch.size; ++row) {
    if (tag[row][0] == 0 && tag[row][1] == 0) continue;
    const auto [first, is_new] = by_content.try_emplace(tag[row][1], std::ssize(rows));
    const bool is_repeat = distinct && !is_new && row >= 2 * batch.size;
    candidate_of_row_[row] = is_repeat ? first->second : std::ssize(rows);
    if (!is_repeat) rows.push_back(row);
  }
  for (const Step::Pick& pick : step.picks(0, views)) {
    const int64_t row = static_cast<int64_t>(pick.view) * batch.size + batch.rows[pick.example];
    if (pick.view == 0 || rows[candidate_of_row_[row]] == row) picks_.push_back(pick);
  }
  count_ = std::ssize(rows);
  tags_ = step.to_device(host_tags);
  rows_ = step.to_device(at::tensor(rows));
}

kernels::TeacherLogits BatchCandidates::gather_scores(const Step& step, double temperature) const {
  const int64_t size = step.batch().size;
  const at::Tensor stored = step.gather_host_scores(views_ - 1);
  const auto score = stored.accessor<float, 2>();
  // What has no score goes to a spare column. So does a repeat, whose score could land first or last on a GPU.
  std::vector<int64_t> columns(size * (views_ - 1), count_);
  for (int64_t example = 0; example < size; ++example) {
    const std::span own = std::span(columns).subspan(example * (views_ - 1), views_ - 1);
    own[0] = example;
    for (int64_t view = 2; view < views_; ++view) {
      const int64_t candidate = candidate_of_row_[view * size + example];
      if (!std::isnan(score[example][view - 1]) && std::ranges::count(own, candidate) == 0) own[view - 1] = candidate;
    }
  }
  return [places = step.to_device(at::tensor(columns).view({size, -1})),
          logits = step.to_device(stored.nan_to_num(0) / temperature), count = count_](int64_t first, int64_t end) {
    const at::Tensor tile = at::full({end - first, count + 1}, -INFINITY, logits.options());
    return tile.scatter_(1, places.slice(0, first, end), logits.slice(0, first, end)).slice(1, 0, count);
  };
}

}  // namespace cognate::tasks
