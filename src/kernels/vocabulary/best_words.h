#pragma once

#include <vector>

#include "kernels/decoding/steady_linear.h"

namespace cognate::kernels {

/// Of some rows.
struct BestWords {
  at::Tensor logits;    // [rows, count], the highest first; minus infinity where there are too few words
  at::Tensor ids;       // [rows, count] int64
  at::Tensor log_sums;  // [rows]: the logarithm of the softmax's denominator, over all words
};

/// An output layer that finds each row's likeliest words a tile at a time, and so never holds all logits.
class WordRanker {
 public:
  /// The copy of the table that it lays out once for the CPU. A large table has none, and is laid out at each step.
  static int64_t packed_bytes(const at::Tensor& table) {
    constexpr int64_t kMostBytes = 64 << 20;
    return table.is_cpu() && table.nbytes() <= kMostBytes ? static_cast<int64_t>(table.nbytes()) : 0;
  }
  static constexpr int64_t tile_words(bool gpu) { return gpu ? 8192 : 1024; }

  /// `table` is [vocabulary, width], and `bias` [vocabulary] or undefined. `barred` [vocabulary] is minus infinity for
  /// the words that are never among the best, and else 0.
  WordRanker(at::Tensor table, at::Tensor bias, at::Tensor barred);

  /// states [rows, width], in fp32.
  BestWords operator()(const at::Tensor& states, int64_t count) const;

 private:
  at::Tensor logits_of_tile(const at::Tensor& states, int64_t first) const;
  BestWords rank_on_cpu(const at::Tensor& states, int64_t count) const;

  at::Tensor table_, bias_, barred_;
  int64_t words_;  // of a tile
  std::vector<SteadyLinear> packed_;
};

/// The same, from the full logits.
BestWords plain_best_words(const at::Tensor& states, const at::Tensor& table, const at::Tensor& bias,
                           const at::Tensor& barred, int64_t count);

}  // namespace cognate::kernels
