#include <ATen/ATen.h>

#include "kernels/batch_loss.h"
#include "tasks/contrastive.h"

namespace cognate::tasks {
namespace {

/// Symmetric InfoNCE over the whole logical batch, by gradient caching: all vectors are made without a graph, the loss
/// gives their gradients, and then each micro-batch is encoded again, with the same dropout, to carry those back.
class InBatch final : public Contrastive {
 public:
  InBatch(const ObjectiveOptions& options, const models::Model& model, const Pairs& pairs)
      : Contrastive(model, pairs), temperature_(options.temperature) {}

  /// Two vectors, their gradients, and a copy of those.
  Needs needs() const override { return {.per_example = 3 * 2 * 4 * width() + 8, .least_examples = 2}; }

  void compute_gradients(Step& step) override {
    const at::Tensor identities = step.gather_identities();
    const models::MicroBatches inputs = step.micro_batches_of_all(2);
    at::Tensor output;
    const at::Tensor vectors = step.gather({2 * step.batch().size, width()}, [&](const at::Tensor& own) {
      for (size_t i = 0; i < inputs.size(); ++i) {
        // The last micro-batch keeps its graph, so a batch that fits in one is encoded once.
        const at::AutoGradMode graph(i + 1 == inputs.size());
        const models::Sequences input = inputs[i];
        output = unit_projections(encoder(), input);
        own.index_copy_(0, input.rows, output.detach());
      }
    });
    const at::Tensor gradients = score(step, vectors, identities);
    for (size_t left = inputs.size(); left > 0; --left) {
      const models::Sequences input = inputs[left - 1];
      if (left < inputs.size()) output = unit_projections(encoder(), input);
      step.backward(output, gradients.index_select(0, input.rows), /*last=*/left == 1);
    }
  }

 private:
  /// Returns the gradient of the mean loss by `vectors`. Every rank works it out, and the first reports it.
  at::Tensor score(Step& step, const at::Tensor& vectors, const at::Tensor& identities) const {
    const auto count = static_cast<double>(vectors.size(0));
    const auto [sum, correct] =
        kernels::batch_loss(vectors.requires_grad_().view({2, -1, width()}), identities, temperature_);
    (sum / count).backward();
    if (step.group().leads()) {
      step.add("loss", sum / count);
      step.add("accuracy", correct.to(at::kDouble) / count);
    }
    return std::move(vectors.mutable_grad());
  }

  double temperature_;
};

}  // namespace

std::unique_ptr<Task> make_in_batch(const ObjectiveOptions& options, models::Model& model, const Pairs& pairs) {
  return std::make_unique<InBatch>(options, model, pairs);
}

}  // namespace cognate::tasks
