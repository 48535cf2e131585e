#include <ATen/ATen.h>

#include <algorithm>

#include "kernels/l2_normalize.h"
#include "losses/info_nce.h"
#include "losses/wrappers.h"
#include "tasks/mlm/masking.h"
#include "tasks/moco/moco_options.h"
#include "tasks/pretrain/contrastive.h"

namespace cognate::tasks {
namespace {

constexpr size_t kQueryView = 0;
constexpr size_t kKeyView = 1;

struct HybridOptions {
  double contrastive_weight = 4;

  static void declare(TaskOptions& options, Section section) {
    section
        .add("contrastive_weight", &options.own.get<HybridOptions>().contrastive_weight,
             "Multiplies the MoCo loss before the masked one is added.")
        .range(0);
  }
};

/// Momentum contrast: each query must pick its own key, from a slowly following copy of the encoder, out of a queue of
/// earlier keys. The key encoder keeps dropout on. As `hybrid`, the query is masked and its tokens are predicted too.
class Moco final : public Contrastive {
 public:
  Moco(const TaskContext& context, bool is_hybrid)
      : Contrastive(context),
        options_(context.options.own.get<MocoOptions>()),
        key_encoder_(context.model.add_encoder(models::kKeyModule)),
        queue_(options_.queue.value(), vector_width()),
        loss_(
            std::make_unique<losses::QueueInfoNce>(queue_, context.options.own.get<ContrastiveOptions>().temperature)) {
    loss_ = std::make_unique<losses::Matryoshka>(std::move(loss_), nested_widths());
    if (!is_hybrid) return;
    masking_.emplace(context);
    loss_ = std::make_unique<losses::Weighted>(std::move(loss_),
                                               context.options.own.get<HybridOptions>().contrastive_weight);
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

  nn::NamedTensors trained_parameters() const override {
    return masking_ ? masking_->with_parameters(encoder().named_parameters()) : encoder().named_parameters();
  }

  MemoryNeeds memory_needs() const override {
    constexpr double kShareOfQueries = 0.5;  // the keys have no backward pass
    MemoryNeeds own = Contrastive::memory_needs();
    own.per_example = vector_bytes() + 2 * kIdentityBytes;
    own.per_pass += options_.queue.value() * nested_bytes();
    own.largest_pass = kShareOfQueries;
    return masking_ ? masking_->with_memory_needs(own) : own;
  }

  int passes(size_t view) const override { return view == kKeyView ? 1 : kForwardAndBackward; }
  nn::NamedTensors state() const override { return queue_.state(); }
  Scores status() const override { return {{"queue_fill", queue_.fill()}}; }

  void initialize() override {
    const at::NoGradGuard no_grad;
    at::_foreach_copy_(key_encoder_.parameters(), encoder().parameters());
    queue_.clear();
  }

  /// The queue knows its keys by their old groups, and so would make negatives of new neighbours.
  void mine(const NextStep& next, const distributed::Group& group) override {
    Contrastive::mine(next, group);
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
    const nn::MicroBatches inputs = step.micro_batches(kQueryView);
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
  at::Tensor loss(Step& step, const nn::Sequences& input) const {
    const auto count = static_cast<double>(step.batch().size);
    const nn::States states = encoder().states(input);
    const losses::TaggedVectors positives{keys_.vectors.index_select(0, input.rows),
                                          keys_.identities.index_select(0, input.rows)};
    const losses::TaggedVectors queries{
        kernels::l2_normalize(encoder().pool(states, input, encoder().trained_output()))};
    const auto [sum, correct] = (*loss_)(queries, positives);
    step.add_metric("accuracy", correct.to(at::kDouble) / count);
    if (!masking_) return sum / count;
    const at::Tensor masked = masking_->loss(step, input, states.tokens, "mlm_accuracy");
    step.add_metric("mlm_loss", masked);
    return sum / count + masked;
  }

  /// In example order, with zeros in the rows of other ranks.
  at::Tensor encode_keys(const Step& step) const {
    const at::NoGradGuard no_grad;
    const at::Tensor vectors = at::zeros({step.batch().size, vector_width()}, step.options(at::kFloat));
    const nn::MicroBatches inputs = step.micro_batches(kKeyView);
    for (size_t i = 0; i < inputs.size(); ++i) {
      const nn::Sequences input = inputs[i];
      vectors.index_copy_(0, input.rows,
                          kernels::l2_normalize(key_encoder_.encode(input, key_encoder_.trained_output())));
    }
    return vectors;
  }

  MocoOptions options_;
  const models::Encoder& key_encoder_;
  losses::KeyQueue queue_;
  std::unique_ptr<const losses::Loss> loss_;
  std::optional<Masking> masking_;
  kernels::Keys keys_;  // of the step under way
};

std::unique_ptr<Task> make_moco(const TaskContext& context) {
  return std::make_unique<Moco>(context, /*is_hybrid=*/false);
}
std::unique_ptr<Task> make_hybrid(const TaskContext& context) {
  return std::make_unique<Moco>(context, /*is_hybrid=*/true);
}

/// A long run gets the queue of the ContraCode paper.
void choose_queue_size(TaskOptions& options, const std::function<int64_t()>& count_examples) {
  constexpr int64_t kLongRunQueue = 107'520;
  constexpr int64_t kShortestQueue = 64;
  constexpr int64_t kTimesFilled = 10;
  std::optional<int64_t>& queue = options.own.get<MocoOptions>().queue;
  if (!queue) queue = std::clamp(count_examples() / kTimesFilled, kShortestQueue, kLongRunQueue);
}

}  // namespace

void MocoOptions::declare(TaskOptions& options, Section section) {
  auto& own = options.own.get<MocoOptions>();
  section
      .add("queue", &own.queue,
           "How many earlier keys serve as negatives. `auto` is a tenth of the examples that the run takes, from 64 to "
           "107,520.")
      .range(1, 1 << 26)
      .fixed();
  section.add("momentum", &own.momentum, "The share of its weights that the key encoder keeps at each step.")
      .range(0, 1);
}

TaskSpec moco_spec() {
  return {
      .name = "moco",
      .stage = Stage::kPretraining,
      .help = "keeps a queue of earlier keys as negatives",
      .options = {MocoOptions::declare, ContrastiveOptions::declare, PositivesOptions::declare},
      .fit_to_run = choose_queue_size,
      .takes_names_alike = true,
      .compares_vectors = true,
      .make = make_moco,
  };
}

TaskSpec hybrid_spec() {
  TaskSpec spec = moco_spec();
  spec.name = "hybrid";
  spec.help = "is `moco` plus `mlm`";
  spec.options.insert(spec.options.end(), {MaskingOptions::declare, HybridOptions::declare});
  spec.make = make_hybrid;
  return spec;
}

}  // namespace cognate::tasks
