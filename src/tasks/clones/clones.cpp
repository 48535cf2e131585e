#include <ATen/ATen.h>

#include <algorithm>

#include "base/error.h"
#include "losses/info_nce.h"
#include "losses/wrappers.h"
#include "tasks/clones/spec.h"
#include "tasks/finetune/finetuning.h"
#include "tasks/gradient_cache.h"

namespace cognate::tasks {
namespace {

/// An example is a program and one of its class-mates, so that each has a positive however many classes there are.
class Clones final : public Finetuning {
 public:
  explicit Clones(const TaskContext& given)
      : Finetuning(given),
        loss_(std::make_unique<losses::GroupInfoNce>(given.options.own.get<RankingOptions>().temperature),
              given.options.nested_widths(vector_width())),
        members_(given.corpus.wait_for(UINT64_MAX)) {
    for (uint64_t id = 0; id < members_.size(); ++id)
      members_[id] = {hash_bytes(given.corpus.at(id).text("label")), id};
    std::ranges::sort(members_);
    if (members_.front().first == members_.back().first) {
      throw InputError("data.train has one class only, and so no negatives; give rows with two labels or more");
    }
    if (given.options.augment == 0 && std::ranges::adjacent_find(members_, {}, &Member::first) == members_.end()) {
      throw InputError(
          "no two rows of data.train have the same label, so there are no clones to learn from; give equivalent "
          "programs one label, or set task.augment to 1");
    }
  }

  data::Example prepare(const data::Record& record, const Random& random) const override {
    const uint64_t label = hash_bytes(record.text("label"));
    const auto mates = std::ranges::equal_range(members_, label, {}, &Member::first);
    uint64_t mate = mates.size() == 1 ? record.id : mates.begin()[random.with("mate").below(mates.size() - 1)].second;
    if (mate == record.id) mate = mates.back().second;
    data::Example example;
    for (const data::Record& one : {record, context().corpus.at(mate)}) {
      add_view(example, maybe_augmented_code(one, random.with(example.views.size()), example.tally), random,
               one.text("language"));
      example.tags.push_back({label, one.programs_hash()});
    }
    return example;
  }

  MemoryNeeds memory_needs() const override {
    return {.per_example = 2 * cached_vector_bytes(),
            .on_host = static_cast<int64_t>(members_.size() * sizeof(Member)),
            .least_examples = 2,
            .caches_gradients = true};
  }

  void compute_gradients(Step& step) override {
    const at::Tensor tags = step.gather_tags(2);
    GradientCache cache(step, {Encoding::for_contrast(encoder(), step.micro_batches_of_all(2))}, tags.size(0));
    const losses::TaggedVectors programs{cache.vectors(), tags};
    cache.backward(loss_(programs, programs), programs.size());
  }

 private:
  using Member = std::pair<uint64_t, uint64_t>;  // the label's hash, and the record's id
  losses::Matryoshka loss_;
  std::vector<Member> members_;
};

}  // namespace

/// A row of variants or solutions is a class.
data::Items preprocess_classes(data::Record record, data::Use use) {
  if (record.fields.contains("variants")) record.fields.insert({"label", {to_hex(record.programs_hash())}});
  if (record.text("label").empty() && use != data::Use::kPredicting) {
    return {data::Broken{record.line, "the row has no `label`, and is no array of variants"}};
  }
  record.fields["group"] = {std::string(record.text("label"))};
  auto variants = record.fields.extract("variants");
  if (!variants) return {std::move(record)};
  record.fields.erase("index");
  data::Items members;
  for (std::string& variant : variants.mapped()) {
    record.fields["code"] = {std::move(variant)};
    members.emplace_back(record);
  }
  return members;
}

std::unique_ptr<Task> make_clones(const TaskContext& context) { return std::make_unique<Clones>(context); }

}  // namespace cognate::tasks
