#include <ATen/ATen.h>

#include <utility>

#include "kernels/unit_rows.h"
#include "tasks/contrastive.h"
#include "tasks/mlm/masking.h"
#include "tasks/moco/key_queue.h"

namespace cognate::tasks {
namespace {

constexpr size_t kQueryView = 0;
constexpr size_t kKeyView = 1;

/// Momentum contrast: each query must pick its own key, from a slowly following copy of the encoder, out of a queue of
/// earlier keys. The key encoder keeps dropout on. As `hybrid`, the query is masked and its tokens are predicted too.
class Moco final : public Contrastive {
 public:
  Moco(ObjectiveOptions options, models::Model& model, const Pairs& pairs)
      : Contrastive(model, pairs),
        options_(std::move(options)),
        key_encoder_(model.add_encoder("key_encoder")),
        queue_(options_.queue.value(), width()) {
    if (options_.kind == "hybrid") masking_.emplace(model, options_.mask_probability);
  }

  data::Example prepare(const data::Record& record, const Random& random) const override {
    data::Example example = Contrastive::prepare(record, random);
    if (masking_) masking_->mask(example, random.with("mask"));
    return example;
  }

  std::vector<std::string> describe(const Tally& tally) const override {
    std::vector<std::string> lines = Contrastive::describe(tally);
    if (masking_) lines.push_back(masking_->describe(tally));
    return lines;
  }

  models::NamedTensors trained_parameters() const override {
    return masking_ ? masking_->with_parameters(encoder().named_parameters()) : encoder().named_parameters();
  }

  Needs needs() const override {
    const Needs own{.per_example = 4 * width() + 16, .largest_pass = 0.5};
    return masking_ ? masking_->with_needs(own) : own;
  }

  int passes(size_t view) const override { return view == kKeyView ? 1 : 3; }
  models::NamedTensors state() const override { return queue_.state(); }
  Scores status() const override { return {{"queue_fill", queue_.fill()}}; }

  void initialize() override {
    const at::NoGradGuard no_grad;
    at::_foreach_copy_(key_encoder_.parameters(), encoder().parameters());
    queue_.clear();
  }

  void begin_step() override {
    const at::NoGradGuard no_grad;
    at::_foreach_lerp_(key_encoder_.parameters(), encoder().parameters(), 1 - options_.momentum);
  }

  void compute_gradients(Step& step) override {
    keys_ = {};
    keys_.identities = step.gather_identities();
    if (masking_) masking_->begin(step);
    keys_.vectors = encode_keys(step);
    const models::MicroBatches inputs = step.micro_batches(kQueryView);
    // The part-filled one comes first, so that the ranks' sum has a full pass to overlap.
    for (size_t left = inputs.size(); left > 0; --left) step.backward(loss(step, inputs[left - 1]), /*last=*/left == 1);
  }

  /// A rank's queries need only its own keys, so no rank waits for the others' until here.
  void finish_step(const Step& step) override {
    step.group().sum(keys_.vectors);
    queue_.push(keys_);
  }

 private:
  /// One micro-batch's term of the mean loss.
  at::Tensor loss(Step& step, const models::Sequences& input) const {
    const auto count = static_cast<double>(step.batch().size);
    const models::Encoder::States states = encoder().states(input);
    const kernels::Keys positives{keys_.vectors.index_select(0, input.rows),
                                  keys_.identities.index_select(0, input.rows)};
    const auto [sum, correct] =
        kernels::queue_loss(kernels::unit_rows(encoder().pool(states, input, encoder().trained_output())), positives,
                            queue_.slots(), options_.temperature);
    step.add("accuracy", correct.to(at::kDouble) / count);
    if (!masking_) return sum / count;
    const at::Tensor masked = masking_->loss(step, input, states.tokens, "mlm_accuracy");
    step.add("mlm_loss", masked);
    return sum / count * options_.contrastive_weight + masked;
  }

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
  std::optional<Masking> masking_;
  kernels::Keys keys_;  // of the step under way
};

}  // namespace

std::unique_ptr<Task> make_moco(const ObjectiveOptions& options, models::Model& model, const Pairs& pairs) {
  return std::make_unique<Moco>(options, model, pairs);
}

}  // namespace cognate::tasks
