#include <ATen/ATen.h>

#include <utility>

#include "tasks/key_queue.h"
#include "tasks/objective.h"

namespace cognate::tasks {
namespace {

constexpr size_t kQueryView = 0;
constexpr size_t kKeyView = 1;

std::vector<models::Sequences> micro_batches(const data::Batch& batch, size_t view, const StepContext& context) {
  std::vector<std::span<const int32_t>> sequences;
  sequences.reserve(batch.examples.size());
  for (const data::Example& example : batch.examples) sequences.emplace_back(example.views[view]);
  std::vector<models::Sequences> inputs;
  for (const data::PackedBatch& packed : data::pack(sequences, context.micro_batch_tokens)) {
    inputs.emplace_back(packed, context.random.with("dropout").with(view));
  }
  return inputs;
}

at::Tensor unit_projections(const models::Encoder& encoder, const models::Sequences& input) {
  const at::Tensor vectors = encoder.encode(input, "projection");
  return vectors / vectors.norm(2, 1, /*keepdim=*/true).clamp_min(1e-12);
}

/// Momentum contrast: each query must pick its own key, from a slowly following copy of the encoder, out of a queue of
/// earlier keys. The key encoder keeps dropout on.
class Moco final : public Task {
 public:
  Moco(ObjectiveOptions options, models::Model& model, const Pairs& pairs)
      : options_(std::move(options)),
        pairs_(pairs),
        query_encoder_(model.encoder()),
        key_encoder_(model.add_encoder("key_encoder")),
        queue_(options_.queue, model.description().options.projection) {
    const at::NoGradGuard no_grad;
    at::_foreach_copy_(key_encoder_.parameters(), query_encoder_.parameters());
  }

  data::Example prepare(const data::Record& record, const Random& random) const override {
    return pairs_.prepare(record, random);
  }
  Scores evaluate(std::span<const data::Record> records) const override { return pairs_.evaluate(records); }
  std::vector<std::string> describe(const Tally& tally) const override { return pairs_.describe(tally); }
  models::NamedTensors trained_parameters() const override { return query_encoder_.named_parameters(); }
  models::NamedTensors state() const override { return queue_.state(); }

  void begin_step() override {
    const at::NoGradGuard no_grad;
    at::_foreach_lerp_(key_encoder_.parameters(), query_encoder_.parameters(), 1 - options_.momentum);
  }

  StepResult compute_gradients(const data::Batch& batch, const StepContext& context) override {
    const auto count = static_cast<double>(batch.examples.size());
    keys_ = encode_keys(batch, context);
    const at::Tensor loss = at::zeros({}, at::kDouble);
    const at::Tensor correct = at::zeros({}, at::kLong);
    for (const models::Sequences& input : micro_batches(batch, kQueryView, context)) {
      const kernels::Keys positives{keys_.vectors.index_select(0, input.rows),
                                    keys_.identities.index_select(0, input.rows)};
      const auto part =
          kernels::queue_loss(unit_projections(query_encoder_, input), positives, queue_.slots(), options_.temperature);
      (part.sum / count).backward();
      loss.add_(part.sum.detach());
      correct.add_(part.correct);
    }
    return {loss.item<double>() / count, {{"accuracy", correct.item<double>() / count}, {"queue_fill", queue_.fill()}}};
  }

  void finish_step() override { queue_.push(keys_); }

 private:
  /// In example order.
  kernels::Keys encode_keys(const data::Batch& batch, const StepContext& context) const {
    const at::NoGradGuard no_grad;
    std::vector<int64_t> identities;
    identities.reserve(batch.examples.size());
    // The low bit is set because 0 marks an unfilled slot.
    for (const data::Example& example : batch.examples)
      identities.push_back(static_cast<int64_t>(example.identity | 1));
    const at::Tensor vectors = at::empty({std::ssize(identities), queue_.slots().vectors.size(1)}, at::kFloat);
    for (const models::Sequences& input : micro_batches(batch, kKeyView, context)) {
      vectors.index_copy_(0, input.rows, unit_projections(key_encoder_, input));
    }
    return {vectors, at::tensor(identities)};
  }

  ObjectiveOptions options_;
  Pairs pairs_;
  const models::Encoder& query_encoder_;
  const models::Encoder& key_encoder_;
  KeyQueue queue_;
  kernels::Keys keys_;  // of the step under way
};

}  // namespace

std::unique_ptr<Task> make_moco(const ObjectiveOptions& options, models::Model& model, const Pairs& pairs) {
  return std::make_unique<Moco>(options, model, pairs);
}

}  // namespace cognate::tasks
