#include "kernels/vocabulary/best_words.h"

#include <ATen/Parallel.h>

#include <cmath>

#include "kernels/matmul.h"

namespace cognate::kernels {
namespace {

BestWords no_words(const at::Tensor& states, int64_t count) {
  return {at::full({states.size(0), count}, -INFINITY, states.options()),
          at::zeros({states.size(0), count}, states.options().dtype(at::kLong)),
          at::full({states.size(0)}, -INFINITY, states.options())};
}

/// `logits` are of the words from `first` on.
void take_words(BestWords& best, const at::Tensor& logits, const at::Tensor& barred, int64_t first) {
  const int64_t count = best.logits.size(1);
  best.log_sums = at::logaddexp(best.log_sums, logits.logsumexp(1));
  const auto [top, places] = logits.add_(barred).topk(std::min(count, logits.size(1)), 1);
  const auto [merged, order] = at::cat({best.logits, top}, 1).topk(count, 1);
  best.logits = merged;
  best.ids = at::cat({best.ids, places + first}, 1).gather(1, order);
}

at::Tensor rows_if_defined(const at::Tensor& x, int64_t first, int64_t count) {
  return x.defined() ? x.slice(0, first, first + count) : x;
}

}  // namespace

WordRanker::WordRanker(at::Tensor table, at::Tensor bias, at::Tensor barred)
    : table_(std::move(table)),
      bias_(std::move(bias)),
      barred_(std::move(barred)),
      words_(tile_words(table_.is_cuda())) {
  for (int64_t first = 0; packed_bytes(table_) > 0 && first < table_.size(0); first += words_)
    packed_.emplace_back(rows_if_defined(table_, first, words_), rows_if_defined(bias_, first, words_));
}

at::Tensor WordRanker::logits_of_tile(const at::Tensor& states, int64_t first) const {
  if (!packed_.empty()) return packed_[first / words_](states);
  return kernels::linear(states, rows_if_defined(table_, first, words_), rows_if_defined(bias_, first, words_));
}

BestWords WordRanker::operator()(const at::Tensor& states, int64_t count) const {
  if (states.is_cpu()) return rank_on_cpu(states, count);
  BestWords best = no_words(states, count);
  for (int64_t first = 0; first < table_.size(0); first += words_)
    take_words(best, logits_of_tile(states, first), rows_if_defined(barred_, first, words_), first);
  return best;
}

BestWords WordRanker::rank_on_cpu(const at::Tensor& states, int64_t count) const {
  constexpr int64_t kFewestRows = 8;  // of a thread
  const BestWords best = no_words(states, count);
  std::vector<cpu::Ranking> rankings(states.size(0));
  for (int64_t row = 0; row < states.size(0); ++row)
    rankings[row] = {best.logits.data_ptr<float>() + row * count, best.ids.data_ptr<int64_t>() + row * count, count};
  const float* barred = barred_.const_data_ptr<float>();
  for (int64_t first = 0; first < table_.size(0); first += words_) {
    const at::Tensor tile = logits_of_tile(states, first);
    const float* logits = tile.const_data_ptr<float>();
    const int64_t words = tile.size(1);
    at::parallel_for(0, tile.size(0), kFewestRows, [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row)
        cpu::rank_words(logits + row * words, barred + first, first, words, rankings[row]);
    });
  }
  float* log_sums = best.log_sums.data_ptr<float>();
  for (const cpu::Ranking& ranking : rankings) *log_sums++ = ranking.largest + std::log(ranking.mass);
  return best;
}

BestWords plain_best_words(const at::Tensor& states, const at::Tensor& table, const at::Tensor& bias,
                           const at::Tensor& barred, int64_t count) {
  const at::Tensor logits = at::linear(states, table, bias);
  const auto [top, ids] = (logits + barred).topk(count, 1);
  return {top, ids, logits.logsumexp(1)};
}

}  // namespace cognate::kernels
