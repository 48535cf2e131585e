#include <ATen/ATen.h>

#include "kernels/losses/batch_loss.h"
#include "tasks/contrastive.h"

namespace cognate::tasks {
namespace {

/// Symmetric InfoNCE over the whole logical batch.
class InBatch final : public Contrastive {
 public:
  InBatch(const ObjectiveOptions& options, const models::Model& model, const Pairs& pairs)
      : Contrastive(model, pairs), temperature_(options.temperature) {}

  /// Two vectors, their gradients, and a copy of those.
  Needs needs() const override {
    return {.per_example = 3 * 2 * 4 * width() + 8, .least_examples = 2, .caches_gradients = true};
  }

  void compute_gradients(Step& step) override {
    const at::Tensor identities = step.gather_identities();
    const std::array views{Encoding{step.micro_batches_of_all(2), [&](const models::Sequences& input) {
                                      return unit_projections(encoder(), input);
                                    }}};
    const int64_t count = 2 * step.batch().size;
    backward_through_vectors(step, views, {count, width()}, [&](const at::Tensor& vectors) {
      return score_vectors(step, vectors, count, [&](const at::Tensor& all) {
        return kernels::batch_loss(all.view({2, -1, width()}), identities, temperature_);
      });
    });
  }

 private:
  double temperature_;
};

}  // namespace

std::unique_ptr<Task> make_in_batch(const ObjectiveOptions& options, models::Model& model, const Pairs& pairs) {
  return std::make_unique<InBatch>(options, model, pairs);
}

}  // namespace cognate::tasks
