#include "tasks/gradient_cache.h"

#include <ATen/ATen.h>

#include "kernels/l2_normalize.h"

namespace cognate::tasks {

at::Tensor Encoding::encode(const nn::Sequences& input) const {
  const at::Tensor vectors = encoder.encode(input, pooling);
  return normalized ? kernels::l2_normalize(vectors) : vectors;
}

GradientCache::GradientCache(Step& step, std::vector<Encoding> encodings, int64_t rows, const ExtraColumns& extra)
    : step_(step), encodings_(std::move(encodings)) {
  for (const Encoding& encoding : encodings_) {
    // The first micro-batch is a full one, and so the best to keep.
    for (size_t left = encoding.inputs.size(); left > 0; --left) micro_batches_.push_back({&encoding, left - 1});
  }
  const int64_t width = encodings_.front().encoder.output_width(encodings_.front().pooling);
  const at::Tensor all = step.gather({rows, width + extra.width}, [&](const at::Tensor& zeros) {
    if (extra.width > 0) extra.fill(zeros.slice(1, width));
    const at::Tensor own = zeros.slice(1, 0, width);
    for (const MicroBatch& one : micro_batches_) {
      const at::AutoGradMode keep_graph(&one == &micro_batches_.back());
      const nn::Sequences input = one.encoding->inputs[one.index];
      newest_output_ = one.encoding->encode(input);
      own.index_copy_(0, input.rows, newest_output_.detach());
    }
  });
  vectors_ = all.slice(1, 0, width).contiguous().detach().requires_grad_();
  extra_ = all.slice(1, width);
}

void GradientCache::backward(const losses::Value& loss, int64_t count) {
  const at::Tensor mean = loss.sum / static_cast<double>(count);
  mean.backward();
  if (step_.group().leads()) {
    step_.add_metric("loss", mean);
    step_.add_metric("accuracy", loss.correct.to(at::kDouble) / static_cast<double>(count));
  }
  backward_from(vectors_.grad());
}

void GradientCache::backward_from(const at::Tensor& gradients) {
  // Under a frozen encoder, the output may need no gradient.
  for (size_t left = micro_batches_.size(); left > 0 && newest_output_.requires_grad(); --left) {
    const auto [encoding, index] = micro_batches_[left - 1];
    const nn::Sequences input = encoding->inputs[index];
    if (left < micro_batches_.size()) newest_output_ = encoding->encode(input);
    step_.backward(newest_output_, gradients.index_select(0, input.rows), /*last=*/left == 1);
  }
}

}  // namespace cognate::tasks
