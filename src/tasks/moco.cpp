#include <ATen/ATen.h>

#include <utility>

#include "tasks/contrastive.h"
#include "tasks/key_queue.h"

namespace cognate::tasks {
namespace {

constexpr size_t kQueryView = 0;
constexpr size_t kKeyView = 1;

/// Momentum contrast: each query must pick its own key, from a slowly following copy of the encoder, out of a queue of
/// earlier keys. The key encoder keeps dropout on.
class Moco final : public Contrastive {
 public:
  Moco(ObjectiveOptions options, models::Model& model, const Pairs& pairs)
      : Contrastive(model, pairs),
        options_(std::move(options)),
        key_encoder_(model.add_encoder("key_encoder")),
        queue_(options_.queue, width()) {}

  models::NamedTensors state() const override { return queue_.state(); }
  Needs needs() const override { return {.per_example = 4 * width() + 16, .largest_pass = 0.5}; }
  Scores status() const override { return {{"queue_fill", queue_.fill()}}; }

  void initialize(const Random& /*random*/) override {
    const at::NoGradGuard no_grad;
    at::_foreach_copy_(key_encoder_.parameters(), encoder().parameters());
    queue_.clear();
  }

  void begin_step() override {
    const at::NoGradGuard no_grad;
    at::_foreach_lerp_(key_encoder_.parameters(), encoder().parameters(), 1 - options_.momentum);
  }

  void compute_gradients(Step& step) override {
    const auto count = static_cast<double>(step.batch().size);
    keys_ = {};
    keys_.identities = step.gather_identities();
    keys_.vectors = encode_keys(step);
    const models::MicroBatches inputs = step.micro_batches(kQueryView);
    for (size_t i = 0; i < inputs.size(); ++i) {
      const models::Sequences input = inputs[i];
      const kernels::Keys positives{keys_.vectors.index_select(0, input.rows),
                                    keys_.identities.index_select(0, input.rows)};
      const auto part =
          kernels::queue_loss(unit_projections(encoder(), input), positives, queue_.slots(), options_.temperature);
      step.add("accuracy", part.correct.to(at::kDouble) / count);
      step.backward(part.sum / count, /*last=*/i + 1 == inputs.size());
    }
  }

  /// A rank's queries need only its own keys, so no rank waits for the others' until here.
  void finish_step(const Step& step) override {
    step.group().sum(keys_.vectors);
    queue_.push(keys_);
  }

 private:
  /// In example order, with zeros in the rows of other ranks.
  at::Tensor encode_keys(const Step& step) const {
    const at::NoGradGuard no_grad;
    const at::Tensor vectors = at::zeros({step.batch().size, width()}, step.options(at::kFloat));
    const models::MicroBatches inputs = step.micro_batches(kKeyView);
    for (size_t i = 0; i < inputs.size(); ++i) {
      const models::Sequences input = inputs[i];
      vectors.index_copy_(0, input.rows, unit_projections(key_encoder_, input));
    }
    return vectors;
  }

  ObjectiveOptions options_;
  const models::Encoder& key_encoder_;
  KeyQueue queue_;
  kernels::Keys keys_;  // of the step under way
};

}  // namespace

std::unique_ptr<Task> make_moco(const ObjectiveOptions& options, models::Model& model, const Pairs& pairs) {
  return std::make_unique<Moco>(options, model, pairs);
}

}  // namespace cognate::tasks
