#include "tasks/trace/trace.h"

#include <ATen/ATen.h>

#include <algorithm>

#include "kernels/device.h"
#include "tasks/gradient_cache.h"
#include "tasks/scoring/similarity.h"

namespace cognate::tasks {
namespace {

uint64_t hash_of(const data::Tags& pair) { return Random::mix(Random::mix(pair.group) + pair.content); }

/// Siamese and twin: each side has a vector, and negatives are chosen among the logical batch's commits.
class VectorTrace final : public Trace {
 public:
  explicit VectorTrace(const TaskContext& given) : Trace(given), width_(encoder().output_width(pooling())) {}

  data::Example prepare(const data::Record& record, const Random& random) const override {
    data::Example example;
    add_view(example, record.text("docstring"), random);
    add_view(example, maybe_augmented_code(record, random, example.tally), random, record.text("language"));
    example.tags = {link_of(record)};
    return example;
  }

  MemoryNeeds memory_needs() const override {
    // In vectors, with their gradients: those of the two sides, and the head's features of each pair that it scores.
    constexpr int64_t kForSides = 14;
    constexpr int64_t kForPair = 16;
    return {.per_example = nn::kFloatBytes * width_ * (kForSides + kForPair * (1 + negatives())),
            .on_host = link_bytes(),
            .least_examples = 2,
            .caches_gradients = true};
  }

  void compute_gradients(Step& step) override {
    const at::Tensor links = step.gather_host_tags(1);
    const int64_t size = step.batch().size;
    const Encoding of_issues{model().text_encoder(), step.micro_batches_of(step.picks(0, 1)), pooling()};
    const Encoding of_commits{encoder(), step.micro_batches_of(step.picks(1, 2)), pooling()};
    GradientCache cache(step, {of_issues, of_commits}, 2 * size);
    const at::Tensor& vectors = cache.vectors();

    const auto [issues, commits] = choose_pairs(vectors, links, step.random().with("negatives"));
    const at::Tensor odds = head().score(vectors.index_select(0, issues), vectors.index_select(0, commits + size));
    const auto [mean, accuracy] = loss(odds, issues.eq(commits), size);
    // Every rank works out the whole loss, and the head's gradients are summed over them.
    const double ranks = step.group().size();
    step.backward(mean / ranks, /*last=*/false);
    step.add_metric("accuracy", accuracy / ranks);
    cache.backward_from(vectors.grad() * (ranks / step.loss_scale()));
  }

 private:
  /// The rows of the issues and of the commits: each link, and its negatives. Waits for the device.
  std::array<at::Tensor, 2> choose_pairs(const at::Tensor& vectors, const at::Tensor& links,
                                         const Random& random) const {
    const int64_t size = links.size(0);
    const auto* tags = links.const_data_ptr<int64_t>();
    const ScoreRows rows = [&](int64_t first, int64_t end) {
      return head().score_all(vectors.slice(0, first, end), vectors.slice(0, size)).nan_to_num();
    };
    std::vector<int64_t> issues;
    std::vector<int64_t> commits;
    for_each_row(size, size, rows, [&](int64_t issue, std::span<const float> odds) {
      std::vector<int64_t> wrong;
      for (int64_t commit = 0; commit < size; ++commit) {
        if (!is_linked({static_cast<uint64_t>(tags[2 * issue]), static_cast<uint64_t>(tags[2 * commit + 1])}))
          wrong.push_back(commit);
      }
      random.with(issue).shuffle(wrong);
      commits.push_back(issue);
      for (int64_t taken = 0; taken < negatives() && !wrong.empty(); ++taken) {
        const auto odds_of = [&](int64_t commit) { return odds[commit]; };
        const auto next = taken < hard_negatives() ? std::ranges::max_element(wrong, {}, odds_of) : wrong.begin();
        commits.push_back(*next);
        wrong.erase(next);
      }
      issues.resize(commits.size(), issue);
    });
    return {kernels::upload(at::tensor(issues), vectors.device()),
            kernels::upload(at::tensor(commits), vectors.device())};
  }

  int64_t width_;
};

}  // namespace

Trace::Trace(const TaskContext& given) : Finetuning(given), links_(given.corpus.wait_for(UINT64_MAX)) {
  for (uint64_t id = 0; id < links_.size(); ++id) links_[id] = hash_of(link_of(given.corpus.at(id)));
  std::ranges::sort(links_);
}

data::Tags Trace::link_of(const data::Record& record) {
  // By their texts, since the ids of two projects may clash.
  return {hash_bytes(record.text("docstring")), record.programs_hash()};
}

bool Trace::is_linked(const data::Tags& pair) const { return std::ranges::binary_search(links_, hash_of(pair)); }

std::array<at::Tensor, 2> Trace::loss(const at::Tensor& odds, const at::Tensor& linked, int64_t batch_size) const {
  const double link_weight = 0.5 / static_cast<double>(batch_size);
  const at::Tensor weights = at::where(linked, link_weight, link_weight / static_cast<double>(negatives()));
  const at::Tensor errors = at::where(linked, -odds, odds);
  return {(at::softplus(errors) * weights).sum(), (errors.lt(0) * weights).sum()};
}

std::unique_ptr<Task> make_trace(const TaskContext& context) {
  return LinkShape::of(context.model.description().task).reads_pairs() ? make_cross_trace(context)
                                                                       : std::make_unique<VectorTrace>(context);
}

}  // namespace cognate::tasks
