#pragma once

#include "models/encoder.h"
#include "models/task_shape.h"

namespace cognate::models {

/// Says whether an issue and a commit are linked, by TraceBERT's classifier: a linear layer, tanh, and two logits.
/// Ours adds the two vectors' cosine similarity, and starts as that alone, so a search model's ranking is not lost.
class LinkHead final : public Module {
 public:
  static constexpr const char* kName = "link_head";

  LinkHead(const Encoder& encoder, const TaskShape& shape);

  /// [pairs] log-odds of a link, from a vector [pairs, width] of each side.
  at::Tensor score(const at::Tensor& issues, const at::Tensor& commits) const;
  /// [issues, commits]: the same for every pair, a bounded number at a time.
  at::Tensor score_all(const at::Tensor& issues, const at::Tensor& commits) const;
  /// [pairs] for a cross-encoder, from one vector of both.
  at::Tensor score(const at::Tensor& features) const;

 private:
  Linear dense_;
  Linear output_;
  at::Tensor similarity_;  // its weight; may be undefined
};

}  // namespace cognate::models
