#include "tasks/trace/link_head.h"

#include <ATen/ATen.h>

#include "kernels/losses/tile.h"

namespace cognate::tasks {

LinkHead::LinkHead(int64_t width, const LinkShape& shape) {
  const bool cross = shape.reads_pairs();
  dense_ = nn::Linear::add_to(*this, "dense", cross ? width : 3 * width, width);
  if (cross || !shape.adds_similarity) {
    output_ = nn::Linear::add_to(*this, "output_layer", width, 2);
    return;
  }
  constexpr double kFirstSimilarityWeight = 10;
  output_ = nn::Linear::add_to(*this, "output_layer", width, 2, nn::Init::constant(0));
  similarity_ = add_parameter("similarity", {1}, nn::Init::constant(kFirstSimilarityWeight));
}

at::Tensor LinkHead::score(const at::Tensor& issues, const at::Tensor& commits) const {
  const at::Tensor learnt = score(at::cat({commits, issues, (commits - issues).abs()}, 1));
  constexpr double kEvenOdds = 0.4;
  return similarity_.defined() ? learnt + similarity_ * (at::cosine_similarity(issues, commits) - kEvenOdds) : learnt;
}

at::Tensor LinkHead::score_all(const at::Tensor& issues, const at::Tensor& commits) const {
  constexpr int64_t kVectorsHeldForPair = 8;
  const int64_t pair_bytes = kVectorsHeldForPair * issues.size(1) * issues.element_size();
  const int64_t pairs = std::max<int64_t>(1, kernels::tile_bytes(issues.is_cuda()) / pair_bytes);
  std::vector<at::Tensor> parts;
  for (const at::Tensor& rows : issues.split(std::max<int64_t>(1, pairs / commits.size(0)))) {
    for (const at::Tensor& columns : commits.split(pairs)) {
      const std::vector<at::Tensor> both = at::broadcast_tensors({rows.unsqueeze(1), columns.unsqueeze(0)});
      parts.push_back(score(both[0].flatten(0, 1), both[1].flatten(0, 1)));
    }
  }
  return at::cat(parts).view({issues.size(0), commits.size(0)});
}

at::Tensor LinkHead::score(const at::Tensor& features) const {
  const at::Tensor logits = output_(dense_(features).tanh());
  return logits.select(1, 1) - logits.select(1, 0);
}

}  // namespace cognate::tasks
