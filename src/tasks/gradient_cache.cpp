#include "tasks/gradient_cache.h"

#include <ATen/ATen.h>

namespace cognate::tasks {

void backward_through_vectors(Step& step, std::span<const Encoding> encodings, at::IntArrayRef shape,
                              const std::function<at::Tensor(const at::Tensor&)>& score) {
  std::vector<std::pair<const Encoding*, size_t>> passes;
  for (const Encoding& encoding : encodings) {
    // The first micro-batch is a full one, and so the best to keep.
    for (size_t left = encoding.inputs.size(); left > 0; --left) passes.emplace_back(&encoding, left - 1);
  }
  at::Tensor output;
  const at::Tensor vectors = step.gather(shape, [&](const at::Tensor& own) {
    for (const auto& pass : passes) {
      const at::AutoGradMode graph(pass == passes.back());
      const models::Sequences input = pass.first->inputs[pass.second];
      output = pass.first->encode(input);
      own.index_copy_(0, input.rows, output.detach());
    }
  });
  const at::Tensor gradients = score(vectors);
  for (size_t left = passes.size(); left > 0 && output.requires_grad(); --left) {
    const auto [encoding, index] = passes[left - 1];
    const models::Sequences input = encoding->inputs[index];
    if (left < passes.size()) output = encoding->encode(input);
    step.backward(output, gradients.index_select(0, input.rows), /*last=*/left == 1);
  }
}

at::Tensor score_vectors(Step& step, const at::Tensor& vectors, int64_t count,
                         const std::function<kernels::ContrastiveLoss(const at::Tensor&)>& loss) {
  const auto [sum, correct] = loss(vectors.requires_grad_());
  const at::Tensor mean = sum / static_cast<double>(count);
  mean.backward();
  if (step.group().leads()) {
    step.add("loss", mean);
    step.add("accuracy", correct.to(at::kDouble) / static_cast<double>(count));
  }
  return std::move(vectors.mutable_grad());
}

}  // namespace cognate::tasks
