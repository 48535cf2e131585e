#include <numeric>

#include "infer/prompts.h"
#include "losses/distillation.h"
#include "losses/info_nce.h"
#include "losses/wrappers.h"
#include "tasks/finetune/finetuning.h"
#include "tasks/gradient_cache.h"
#include "tasks/search/candidates.h"
#include "tasks/search/hard_negatives.h"
#include "tasks/search/rotation.h"
#include "tasks/search/spec.h"
#include "tasks/search/teacher.h"

namespace cognate::tasks {
namespace {

/// What the first rows of a corpus have, besides a pair.
struct RowSurvey {
  explicit RowSurvey(const data::RecordStore& corpus) {
    for (uint64_t id = 0; id < corpus.wait_for(data::ExampleOrder::kFirstWindow); ++id) {
      const data::Record record = corpus.at(id);
      most_negatives = std::max(most_negatives, std::ssize(record.values("negatives")));
      some_lack_negatives |= record.values("negatives").empty();
      some_have_scores |= record.values("scores").size() > 1;
    }
  }

  int64_t most_negatives = 0;
  bool some_lack_negatives = false;
  bool some_have_scores = false;
};

/// The views are the text, its function, and the hard negatives. Each text must pick its function among all those of
/// the logical batch, and each function its text.
class Search final : public Finetuning {
 public:
  explicit Search(const TaskContext& given)
      : Finetuning(given),
        options_(given.options.own.get<SearchOptions>()),
        distill_(given.options.own.get<DistillOptions>()),
        temperature_(given.options.own.get<RankingOptions>().temperature),
        distinct_(given.data.batches().distinct),
        dimensions_(given.options.nested_widths(vector_width())) {
    const RowSurvey rows(given.corpus);
    views_ = 2 + options_.hard_negatives.value_or(
                     std::clamp<int64_t>(rows.most_negatives, 1, SearchOptions::kMostNegatives));
    if (views_ > 2 && rows.some_lack_negatives) hard_negatives_.emplace(given.corpus);
    if (!distill_.teacher.empty()) teacher_.emplace(distill_.teacher, given.data.view_length());
    check_use_of(rows);
    if (given.data.is_first_edition()) return;  // whose runs began without prompts
    infer::warn_of_unused_prompts(model().description());
    query_ = infer::query_prompt(model().description());
    document_ = infer::document_prompt(model().description());
  }

  data::Example prepare(const data::Record& record, const Random& random) const override {
    data::Example example;
    add_view(example, query_.before(record.text("docstring")), random);
    if (teacher_) example.teacher_views.push_back(teacher_->tokens_of(record.text("docstring"), /*is_query=*/true));
    example.tags.push_back(tags_of_pair(record));
    add_code(example, record, random);
    if (record.fields.contains("negatives")) {
      add_own_negatives(example, record, random);
    } else if (hard_negatives_) {
      const size_t count = options_.hard_negatives.value_or(1);
      for (const size_t id : hard_negatives_->draw(record, count, random.with("decoys")))
        add_code(example, context().corpus.at(id), random);
      while (example.views.size() < 2 + count) add_code(example, record, random);
    }
    return example;
  }

  MemoryNeeds memory_needs() const override {
    const MemoryNeeds own{.per_example = views_ * cached_vector_bytes(),
                          .on_host = hard_negatives_ ? hard_negatives_->bytes() : 0,
                          .least_examples = views_ > 2 ? 1 : 2,
                          .caches_gradients = true};
    return teacher_ ? teacher_->with_memory_needs(own, views_) : own;
  }

  void initialize() override { rotate_for_nesting(context()); }

  void compute_gradients(Step& step) override {
    const int64_t size = step.batch().size;
    const BatchCandidates candidates(step, views_, distinct_);
    kernels::TeacherLogits targets;
    if (distill_.is_on() && !teacher_) targets = candidates.gather_scores(step, teacher_temperature());
    nn::MicroBatches inputs = step.micro_batches_of(candidates.picks());
    if (query_.unpooled + document_.unpooled > 0)
      inputs.leave_unpooled([&](int64_t row) { return (row < size ? query_ : document_).unpooled; });
    const auto ask_teacher = [&](const at::Tensor& vectors) {
      teacher_->load(step.compute());
      teacher_->encode(step, candidates.picks(), vectors);
    };
    GradientCache cache(step, {Encoding::for_contrast(encoder(), std::move(inputs))}, views_ * size,
                        {teacher_ ? teacher_->width() : 0, ask_teacher});
    if (teacher_) {
      targets = [texts = cache.extra() / teacher_temperature(), functions = candidates.select(cache.extra())](
                    int64_t first, int64_t end) { return texts.slice(0, first, end).mm(functions.t()); };
    }
    const losses::TaggedVectors texts = losses::TaggedVectors{cache.vectors(), candidates.tags()}.rows(0, size);
    const losses::TaggedVectors functions{candidates.select(cache.vectors()), candidates.select(candidates.tags())};
    cache.backward(losses::Matryoshka(make_loss(std::move(targets)), dimensions_)(texts, functions),
                   directions() * size);
  }

 private:
  int64_t directions() const { return options_.both_ways ? 2 : 1; }
  double teacher_temperature() const { return distill_.temperature.value_or(temperature_); }

  void check_use_of(const RowSurvey& rows) const {
    if (rows.most_negatives > views_ - 2) {
      spdlog::info("rows have up to {}, of which a step draws {}; see task.hard_negatives",
                   counted(rows.most_negatives, "negative"), views_ - 2);
    }
    if (rows.most_negatives > 0 && views_ > 2 && context().data.valid_fraction > 0)
      spdlog::warn("held-out functions may be other rows' negatives; for a clean score, mine data.valid apart");
    const bool uses_scores = distill_.is_on() && !teacher_;
    if (rows.some_have_scores && !uses_scores)
      spdlog::info("the rows' scores are not used; to learn from them, set distill.loss and no distill.teacher");
    if (!uses_scores || (rows.some_have_scores && views_ > 2)) return;
    throw InputError(
        "distill.loss needs rows with negatives and scores, and task.hard_negatives above 0; name the columns in "
        "data.columns, or give distill.teacher");
  }

  void add_code(data::Example& example, const data::Record& one, const Random& random) const {
    const std::string code = maybe_augmented_code(one, random.with(example.views.size()), example.tally);
    add_view(example, document_.before(code), random, one.text("language"));
    if (teacher_) example.teacher_views.push_back(teacher_->tokens_of(code, /*is_query=*/false));
    example.tags.push_back(tags_of_pair(one));
  }

  /// A negative stands for its own text, and so is in no text's group.
  void add_own_negatives(data::Example& example, const data::Record& record, const Random& random) const {
    const std::span<const std::string> negatives = record.values("negatives");
    const std::span<const std::string> scores = record.values("scores");
    std::vector<size_t> drawn(negatives.size());
    std::iota(drawn.begin(), drawn.end(), 0);
    if (std::ssize(drawn) > views_ - 2) random.with("negatives").shuffle(drawn);
    drawn.resize(std::min<size_t>(drawn.size(), views_ - 2));
    if (!scores.empty()) example.scores.push_back(std::strtof(scores[0].c_str(), nullptr));
    for (const size_t i : drawn) {
      add_code(example,
               {.file = {}, .fields = {{"code", {negatives[i]}}, {"language", {std::string(record.text("language"))}}}},
               random);
      example.tags.back().group = ~example.tags.back().content;
      if (!scores.empty()) example.scores.push_back(std::strtof(scores[i + 1].c_str(), nullptr));
    }
  }

  /// Its sum is over each direction of each pair.
  std::unique_ptr<const losses::Loss> make_loss(kernels::TeacherLogits targets) const {
    std::unique_ptr<const losses::Loss> contrast = std::make_unique<losses::GroupInfoNce>(temperature_);
    if (options_.both_ways) contrast = std::make_unique<losses::BothWays>(std::move(contrast));
    if (!targets) return contrast;
    const auto distance = distill_.loss == "margin_mse" ? kernels::Distance::kMarginMse : kernels::Distance::kKl;
    return std::make_unique<losses::Sum>(
        std::make_unique<losses::Weighted>(std::move(contrast), distill_.contrastive_weight),
        std::make_unique<losses::Weighted>(
            std::make_unique<losses::Distillation>(std::move(targets), distance, temperature_),
            distill_.weight * static_cast<double>(directions())));
  }

  SearchOptions options_;
  DistillOptions distill_;
  double temperature_;
  bool distinct_;
  std::vector<int64_t> dimensions_;
  int64_t views_ = 2;  // at most
  std::optional<HardNegatives> hard_negatives_;
  std::optional<Teacher> teacher_;
  infer::Prompt query_;
  infer::Prompt document_;
};

}  // namespace

std::unique_ptr<Task> make_search(const TaskContext& context) { return std::make_unique<Search>(context); }

}  // namespace cognate::tasks
