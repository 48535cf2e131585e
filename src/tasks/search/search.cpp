#include <ATen/ATen.h>

#include "infer/prompts.h"
#include "losses/info_nce.h"
#include "losses/wrappers.h"
#include "metrics/ranking.h"
#include "metrics/tfidf.h"
#include "tasks/finetune/finetuning.h"
#include "tasks/gradient_cache.h"
#include "tasks/search/spec.h"

namespace cognate::tasks {
namespace {

data::Tags tags_of(const data::Record& record) {
  return {hash_bytes(record.text("docstring")), record.programs_hash()};
}

/// Finds functions that share words with a text and are not its answer, among the first of a corpus. Thread-safe.
class HardNegatives {
 public:
  explicit HardNegatives(const data::RecordStore& corpus) {
    constexpr size_t kIndexedBytes = 2000;
    constexpr int64_t kIndexBytesPerByte = 3;
    constexpr int64_t kIndexBytesPerFunction = 300;
    std::vector<std::string> starts;
    for (uint64_t id = 0; id < corpus.wait_for(data::ExampleOrder::kFirstWindow); ++id) {
      const data::Record record = corpus.at(id);
      tags_.push_back(tags_of(record));
      bytes_ += kIndexBytesPerByte * std::ssize(starts.emplace_back(record.text("code").substr(0, kIndexedBytes))) +
                kIndexBytesPerFunction;
    }
    index_.emplace(starts);
  }

  int64_t bytes() const { return bytes_; }

  /// Drawn from the best few, since the very best is often a right answer too. A tiny corpus may give fewer.
  std::vector<size_t> draw(const data::Record& record, size_t count, Random random) const {
    constexpr size_t kDrawnFrom = 8;
    const data::Tags own = tags_of(record);
    std::vector<bool> related;
    related.reserve(tags_.size());
    for (const data::Tags& other : tags_) related.push_back(other.group == own.group || other.content == own.content);
    std::vector<size_t> ids =
        metrics::best_candidates(index_->similarities_to(record.text("docstring")), kDrawnFrom * count, related);
    random.shuffle(ids);
    ids.resize(std::min(count, ids.size()));
    return ids;
  }

 private:
  std::vector<data::Tags> tags_;
  std::optional<metrics::TfIdf> index_;
  int64_t bytes_ = 0;
};

/// The views are the text, its function, and the hard negatives. Each text must pick its function among all those of
/// the logical batch, and each function its text.
class Search final : public Finetuning {
 public:
  explicit Search(const TaskContext& given)
      : Finetuning(given),
        views_(2 + given.options.own.get<SearchOptions>().hard_negatives),
        loss_(std::make_unique<losses::GroupInfoNce>(given.options.own.get<RankingOptions>().temperature)) {
    if (views_ > 2) hard_negatives_.emplace(given.corpus);
    if (given.data.is_first_edition()) return;  // whose runs began without prompts
    infer::warn_of_unused_prompts(model().description());
    query_ = infer::query_prompt(model().description());
    document_ = infer::document_prompt(model().description());
  }

  data::Example prepare(const data::Record& record, const Random& random) const override {
    data::Example example;
    const auto add_code = [&](const data::Record& one) {
      add_view(example, document_.before(maybe_augmented_code(one, random.with(example.views.size()), example.tally)),
               random);
      example.tags.push_back(tags_of(one));
    };
    add_view(example, query_.before(record.text("docstring")), random);
    example.tags.push_back(tags_of(record));
    add_code(record);
    if (!hard_negatives_) return example;
    for (const size_t id : hard_negatives_->draw(record, views_ - 2, random.with("decoys")))
      add_code(context().corpus.at(id));
    while (std::ssize(example.views) < views_) add_code(record);
    return example;
  }

  MemoryNeeds memory_needs() const override {
    return {.per_example = views_ * cached_vector_bytes(),
            .on_host = hard_negatives_ ? hard_negatives_->bytes() : 0,
            .least_examples = hard_negatives_ ? 1 : 2,
            .caches_gradients = true};
  }

  void compute_gradients(Step& step) override {
    const int64_t size = step.batch().size;
    const at::Tensor tags = step.gather_tags(views_);
    nn::MicroBatches inputs = step.micro_batches_of_all(views_);
    if (query_.unpooled + document_.unpooled > 0)
      inputs.leave_unpooled([&](int64_t row) { return (row < size ? query_ : document_).unpooled; });
    GradientCache cache(step, {Encoding::for_contrast(encoder(), std::move(inputs))}, tags.size(0));
    const losses::TaggedVectors all{cache.vectors(), tags};
    const losses::TaggedVectors texts = all.rows(0, size);
    const losses::TaggedVectors functions = all.rows(size, all.size());  // the answers, then any hard negatives
    cache.backward(loss_(texts, functions), 2 * size);
  }

 private:
  int64_t views_;
  losses::BothWays loss_;
  std::optional<HardNegatives> hard_negatives_;
  infer::Prompt query_;
  infer::Prompt document_;
};

}  // namespace

std::unique_ptr<Task> make_search(const TaskContext& context) { return std::make_unique<Search>(context); }

}  // namespace cognate::tasks
