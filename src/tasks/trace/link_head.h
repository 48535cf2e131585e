#pragma once

#include "models/task_shape.h"
#include "nn/linear.h"

namespace cognate::tasks {

struct LinkShape {
  /// With no architecture, if the model has no link head.
  static LinkShape of(const models::TaskShape& task);
  bool reads_pairs() const { return architecture == "cross"; }

  std::string architecture;
  bool adds_similarity = true;  // as TraceBERT's own heads do not
};

/// Says whether an issue and a commit are linked, by TraceBERT's classifier: a linear layer, tanh, and two logits.
/// Ours adds the two vectors' cosine similarity, and starts as that alone, so a search model's ranking is not lost.
class LinkHead final : public nn::Module {
 public:
  static constexpr const char* kName = "link_head";

  /// `width` is that of the encoder's vectors.
  LinkHead(int64_t width, const LinkShape& shape);

  /// [pairs] log-odds of a link, from a vector [pairs, width] of each side.
  at::Tensor score(const at::Tensor& issues, const at::Tensor& commits) const;
  /// [issues, commits]: the same for every pair, a bounded number at a time.
  at::Tensor score_all(const at::Tensor& issues, const at::Tensor& commits) const;
  /// [pairs] for a cross-encoder, from one vector of both.
  at::Tensor score(const at::Tensor& features) const;

 private:
  nn::Linear dense_;
  nn::Linear output_;
  at::Tensor similarity_;  // its weight; may be undefined
};

}  // namespace cognate::tasks
