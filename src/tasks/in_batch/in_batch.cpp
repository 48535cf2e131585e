#include <ATen/ATen.h>

#include "losses/info_nce.h"
#include "losses/wrappers.h"
#include "tasks/gradient_cache.h"
#include "tasks/pretrain/contrastive.h"

namespace cognate::tasks {
namespace {

/// Symmetric InfoNCE over the whole logical batch. With neighbours, all views of a group are each other's positives.
class InBatch final : public Contrastive {
 public:
  explicit InBatch(const TaskContext& context)
      : Contrastive(context), temperature_(context.options.own.get<ContrastiveOptions>().temperature) {}

  MemoryNeeds memory_needs() const override {
    constexpr int64_t kCopies = 3;  // the vectors, their gradients, and a copy of those
    MemoryNeeds needs = Contrastive::memory_needs();
    needs.per_example = kCopies * kViews * (vector_bytes() + 2 * nested_bytes()) + kIdentityBytes;
    needs.least_examples = 2;
    needs.caches_gradients = true;
    return needs;
  }

  void compute_gradients(Step& step) override {
    const at::Tensor identities = step.gather_identities();
    const int64_t count = kViews * step.batch().size;
    GradientCache cache(step, {Encoding::for_contrast(encoder(), step.micro_batches_of_all(kViews))}, count);
    cache.backward(loss(cache.vectors(), identities), count);
  }

 private:
  static constexpr int64_t kViews = 2;

  losses::Value loss(const at::Tensor& vectors, const at::Tensor& identities) const {
    if (mines()) {
      const losses::TaggedVectors all{vectors, identities.unsqueeze(1).repeat({kViews, 2})};
      return losses::Matryoshka(std::make_unique<losses::GroupInfoNce>(temperature_), nested_widths())(all, all);
    }
    const nn::Tensors views = vectors.chunk(kViews);
    return losses::Matryoshka(std::make_unique<losses::BatchInfoNce>(temperature_), nested_widths())(
        {views[0], identities}, {views[1], identities});
  }

  double temperature_;
};

}  // namespace

TaskSpec in_batch_spec() {
  return {
      .name = "in_batch",
      .stage = Stage::kPretraining,
      .help = "takes the rest of the whole batch as negatives",
      .options = {ContrastiveOptions::declare, PositivesOptions::declare},
      .takes_names_alike = true,
      .compares_vectors = true,
      .make = make_task<InBatch>,
  };
}

}  // namespace cognate::tasks
