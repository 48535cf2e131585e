#include <ATen/ATen.h>

#include "losses/info_nce.h"
#include "tasks/gradient_cache.h"
#include "tasks/pretrain/contrastive.h"

namespace cognate::tasks {
namespace {

/// Symmetric InfoNCE over the whole logical batch.
class InBatch final : public Contrastive {
 public:
  explicit InBatch(const TaskContext& context)
      : Contrastive(context), loss_(context.options.own.get<ContrastiveOptions>().temperature) {}

  MemoryNeeds memory_needs() const override {
    constexpr int64_t kCopies = 3;  // the vectors, their gradients, and a copy of those
    return {.per_example = kCopies * kViews * vector_bytes() + kIdentityBytes,
            .least_examples = 2,
            .caches_gradients = true};
  }

  void compute_gradients(Step& step) override {
    const at::Tensor identities = step.gather_identities();
    const int64_t count = kViews * step.batch().size;
    GradientCache cache(step, {Encoding::for_contrast(encoder(), step.micro_batches_of_all(kViews))}, count);
    const nn::Tensors views = cache.vectors().chunk(kViews);
    cache.backward(loss_({views[0], identities}, {views[1], identities}), count);
  }

 private:
  static constexpr int64_t kViews = 2;

  losses::BatchInfoNce loss_;
};

}  // namespace

TaskSpec in_batch_spec() {
  return {
      .name = "in_batch",
      .stage = Stage::kPretraining,
      .help = "takes the rest of the whole batch as negatives",
      .options = {ContrastiveOptions::declare},
      .compares_vectors = true,
      .make = make_task<InBatch>,
  };
}

}  // namespace cognate::tasks
