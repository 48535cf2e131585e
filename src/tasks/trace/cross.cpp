#include <ATen/ATen.h>

#include <algorithm>

#include "base/error.h"
#include "tasks/trace/trace.h"

namespace cognate::tasks {
namespace {

/// One encoder reads an issue and a commit together. Scoring every pair of a batch would cost too much, so each link
/// draws its own candidates from the corpus. The views are the link, the random negatives, and then those among which
/// the hardest are chosen.
class CrossTrace final : public Trace {
 public:
  explicit CrossTrace(const TaskContext& given) : Trace(given), first_candidate_(1 + random_negatives()) {}

  data::Example prepare(const data::Record& record, const Random& random) const override {
    constexpr int64_t kCandidatesEach = 4;
    constexpr int kMostDraws = 1000;
    data::Example sides;
    add_view(sides, record.text("docstring"), random);
    add_view(sides, maybe_augmented_code(record, random, sides.tally), random);
    const int64_t views = first_candidate_ + kCandidatesEach * hard_negatives();
    const data::RecordStore& corpus = context().corpus;
    Random draws = random.with("negatives");
    for (int draw = 0; draw < kMostDraws && std::ssize(sides.views) <= views; ++draw) {
      const data::Record other = corpus.at(draws.below(corpus.wait_for(UINT64_MAX)));
      if (is_linked({link_of(record).group, link_of(other).content})) continue;
      add_view(sides, maybe_augmented_code(other, random.with(draw), sides.tally), random);
    }
    data::Example example{.views = {}, .tally = std::move(sides.tally)};
    example.tally["inputs"] = std::ssize(sides.views) - 1;
    example.tally["truncated"] = 0;
    for (const data::Tokens& commit : std::span(sides.views).subspan(1)) {
      tokenize::Encoded both = join_sides(model().description(), sides.views[0], commit);
      if (both.truncated) ++example.tally["truncated"];
      example.views.push_back(std::move(both.ids));
    }
    return example;
  }

  MemoryNeeds memory_needs() const override { return {.on_host = link_bytes()}; }
  int passes(size_t view) const override { return std::cmp_less(view, first_candidate_) ? kForwardAndBackward : 2; }

  void compute_gradients(Step& step) override {
    const nn::MicroBatches inputs = step.micro_batches_of(choose_views(step));
    for (size_t i = 0; i < inputs.size(); ++i) {
      const nn::Sequences input = inputs[i];
      const auto [part, accuracy] = loss(odds(input), input.rows.lt(step.batch().size), step.batch().size);
      step.add_metric("accuracy", accuracy);
      step.backward(part, /*last=*/i + 1 == inputs.size());
    }
  }

 private:
  at::Tensor odds(const nn::Sequences& input) const { return head().score(encoder().encode(input, pooling())); }

  /// Waits for the device.
  std::vector<Step::Pick> choose_views(const Step& step) const {
    const at::NoGradGuard no_grad;
    const data::Batch& batch = step.batch();
    std::vector<Step::Pick> chosen;
    std::vector<Step::Pick> candidates;
    for (size_t example = 0; example < batch.examples.size(); ++example) {
      for (size_t view = 0; view < batch.examples[example].views.size(); ++view) {
        (std::cmp_less(view, first_candidate_) ? chosen : candidates).push_back({example, view});
      }
    }
    std::map<int64_t, float> by_row;
    const nn::MicroBatches inputs = step.micro_batches_of(candidates);
    for (size_t i = 0; i < inputs.size(); ++i) {
      const nn::Sequences input = inputs[i];
      const at::Tensor all = odds(input).nan_to_num().cpu();
      for (size_t j = 0; j < input.host_rows.size(); ++j) by_row[input.host_rows[j]] = all.const_data_ptr<float>()[j];
    }
    std::ranges::stable_sort(candidates, std::greater(), [&](const Step::Pick& pick) {
      return by_row.at(static_cast<int64_t>(pick.view) * batch.size + batch.rows[pick.example]);
    });
    std::vector<int64_t> taken(batch.examples.size());
    for (const Step::Pick& pick : candidates) {
      if (taken[pick.example]++ < hard_negatives()) chosen.push_back(pick);
    }
    return chosen;
  }

  int64_t first_candidate_;
};

}  // namespace

tokenize::Encoded join_sides(const models::Description& description, std::span<const int32_t> issue,
                             std::span<const int32_t> commit) {
  const tokenize::Roles& roles = description.tokenizer.roles();
  if (roles.after.empty())
    throw InputError("the tokenizer has no marker such as </s> to part two texts; set task.architecture to siamese");
  const int64_t separators = description.options.input_rules().separators;
  const int64_t markers = std::ssize(roles.before) + std::ssize(roles.after);
  const int64_t room = description.max_length - markers - separators * std::ssize(roles.after);
  if (room < 2)
    throw InputError("data.max_length is {}, which leaves no room for two texts; raise it", description.max_length);
  const std::array<int64_t, 2> lengths{std::ssize(issue) - markers, std::ssize(commit) - markers};
  const int64_t first = std::min(lengths[0], std::max(room / 2, room - lengths[1]));
  const int64_t second = std::min(lengths[1], room - first);

  tokenize::Encoded both{roles.before, lengths[0] + lengths[1] > room};
  const auto append = [&](std::span<const int32_t> ids) { both.ids.insert(both.ids.end(), ids.begin(), ids.end()); };
  append(issue.subspan(roles.before.size(), first));
  for (int64_t i = 0; i < separators; ++i) append(roles.after);
  append(commit.subspan(roles.before.size(), second));
  append(roles.after);
  data::set_language(both.ids, data::language_of(commit));
  return both;
}

std::unique_ptr<Task> make_cross_trace(const TaskContext& context) { return std::make_unique<CrossTrace>(context); }

}  // namespace cognate::tasks
