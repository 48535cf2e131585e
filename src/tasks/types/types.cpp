#include <ATen/ATen.h>
#include <spdlog/fmt/fmt.h>

#include "augment/names.h"
#include "kernels/device.h"
#include "tasks/finetune/finetuning.h"
#include "tasks/types/spec.h"
#include "tasks/types/type_head.h"
#include "tasks/types/typed_code.h"

namespace cognate::tasks {
namespace {

/// The one transform that keeps a line's labels: a name in lower case that is no member gets a made-up one.
void rename_typed_variables(data::Record& record, double probability, const Random& random) {
  std::vector<std::string>& names = record.fields["names"];
  for (size_t i = 0; i < names.size(); ++i) {
    Random own = random.with(names[i]);
    if (names[i][0] < 'a' || names[i][0] > 'z' || record.values("leads")[i].ends_with('.') || !own.chance(probability))
      continue;
    names[i] = augment::plausible_name(own, /*snake_case=*/false);
  }
}

class Types final : public Finetuning {
 public:
  explicit Types(const TaskContext& given) : Finetuning(given), head_(model().part<TypeHead>()) {
    for (const std::string& type : head_.types()) ids_.emplace(type, ids_.size());
  }

  data::Example prepare(const data::Record& given, const Random& random) const override {
    data::Record record = given;
    data::Example example{.views = {}, .tally = {{"inputs", 1}}};
    if (random.with("augment").chance(context().options.augment.value_or(0))) {
      rename_typed_variables(record, context().augment.probability_of("rename_variables"), random.with("rename"));
    }
    const auto windows =
        cut_into_windows(record, model().description(), context().data.subword_alpha, random.with("subwords"));
    const TypedWindow& window = windows[random.with("window").below(windows.size())];
    if (windows.size() > 1) ++example.tally["truncated"];
    example.views = {window.ids};
    for (const auto& [first, end, place] : window.names) {
      const auto known = ids_.find(record.values("labels")[place]);
      ++example.tally[known == ids_.end() ? "unknown types" : "known types"];
      if (known != ids_.end()) example.labels.push_back({first, end, known->second});
    }
    return example;
  }

  MemoryNeeds memory_needs() const override {
    constexpr int64_t kBytesPerType = 300;  // its name, in the description, the head and `ids_`
    // At most every other token is a name.
    return {.per_token = nn::kFloatBytes * (3 * encoder().state_width() + 2 * head_.inner_width()),
            .on_host = kBytesPerType * std::ssize(head_.types())};
  }

  void compute_gradients(Step& step) override {
    const at::Tensor count = step.count_all_labels();
    const nn::MicroBatches inputs = step.micro_batches(0);
    for (size_t i = 0; i < inputs.size(); ++i) {
      const nn::Sequences input = inputs[i];
      const std::vector<data::Label> names = step.labels_in(input);
      if (names.empty()) continue;
      std::vector<int64_t> types(names.size());
      std::ranges::transform(names, types.begin(), &data::Label::id);
      const at::Tensor pooled = head_.pool(encoder().states(input).tokens, names);
      const auto [sum, correct] =
          head_.loss(pooled, kernels::upload(at::tensor(types), input.compute.device), input.compute);
      step.add_metric("accuracy", correct.to(at::kDouble) / count);
      step.backward(sum / count, /*last=*/i + 1 == inputs.size());
    }
  }

  std::vector<std::string> describe(const Tally& tally) const override {
    const int64_t unknown = count_of(tally, "unknown types");
    return {fmt::format("{} of {} examples were over {} tokens, and gave a random part", count_of(tally, "truncated"),
                        count_of(tally, "inputs"), model().description().max_length),
            fmt::format("{} of {} labels were none of the model's {} types, and were left out", unknown,
                        unknown + count_of(tally, "known types"), ids_.size())};
  }

 private:
  const TypeHead& head_;
  std::map<std::string, int32_t> ids_;
};

}  // namespace

std::unique_ptr<Task> make_types(const TaskContext& context) { return std::make_unique<Types>(context); }

}  // namespace cognate::tasks
