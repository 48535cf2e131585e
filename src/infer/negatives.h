#pragma once

#include <functional>

#include "base/files.h"
#include "data/store/record_store.h"
#include "models/model.h"

namespace cognate::infer {

struct Negative {
  uint64_t pair;  // whose code it is
  float score;
};

/// Finds hard negatives for pairs of a `docstring` and `code`, among the code of all. The vectors are kept on disk, and
/// the search is exact.
class NegativeMiner {
 public:
  using Take = std::function<void(uint64_t pair, float positive, std::span<const Negative> negatives)>;

  /// Embeds all the pairs. `model` must outlive it.
  NegativeMiner(const models::Model& model, const std::string& pooling, const data::RecordStore& pairs);

  /// Gives each pair in turn the `count` functions that are most similar to its text, best first, of those whose
  /// cosine is `margin` or more below its own function's. A closer one may well be a right answer too.
  void mine(int64_t count, double margin, const Take& take) const;

 private:
  struct Best;

  /// [end - first, width] on the model's device.
  at::Tensor read(const File& file, int64_t first, int64_t end) const;
  /// Offers the functions from `first` on to the texts from `first_text` on, given their [texts, functions] scores.
  void offer(const at::Tensor& scores, int64_t first_text, int64_t first, std::span<Best> best) const;

  const models::Model& model_;
  int64_t width_;
  File texts_;
  File functions_;
  std::vector<uint64_t> places_;     // for each pair, a hash of where its function stands
  std::vector<uint64_t> questions_;  // and of its text
  std::vector<bool> is_candidate_;   // its function is the first copy
};

}  // namespace cognate::infer
