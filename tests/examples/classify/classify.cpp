// An example of a task: it predicts the column `category` of each row from the row's code.

#include <ATen/ATen.h>

#include <algorithm>
#include <set>

#include "kernels/device.h"
#include "losses/cross_entropy.h"
#include "tasks/finetune/finetuning.h"
#include "tasks/scoring/similarity.h"

namespace cognate::tasks {
namespace {

struct ClassifyOptions {
  int64_t head_width = 64;

  static void declare(TaskOptions& options, Section section) {
    section.add("head_width", &options.own.get<ClassifyOptions>().head_width, "The inner width of the classifier.")
        .range(1, models::kMaxWidth)
        .fixed();
  }
};

struct Classifier final : nn::Module {
  static constexpr const char* kName = "classifier";

  Classifier(int64_t inputs, const Json& shape)
      : categories(shape.at("categories").get<std::vector<std::string>>()),
        inner(nn::Linear::add_to(*this, "inner", inputs, shape.at("head_width").get<int64_t>())),
        output(nn::Linear::add_to(*this, "output", inner.outputs(), std::ssize(categories))) {}

  at::Tensor features(const at::Tensor& vectors) const { return inner(vectors).tanh(); }

  std::vector<std::string> categories;  // in order
  nn::Linear inner;
  nn::Linear output;
};

class ClassifyHeads final : public Heads {
 public:
  void describe(models::TaskShape& shape, const HeadContext& context) const override {
    std::set<std::string> categories;
    for (uint64_t id = 0; id < context.corpus.wait_for(UINT64_MAX); ++id)
      categories.emplace(context.corpus.at(id).text("category"));
    shape.heads = {{"categories", categories}, {"head_width", context.options.own.get<ClassifyOptions>().head_width}};
  }

  void add_to(models::Model& model) const override {
    const models::Description& description = model.description();
    model.add<Classifier>(model.encoder().output_width(description.options.pooling), description.task.heads);
  }
};

class Classify final : public Finetuning {
 public:
  explicit Classify(const TaskContext& given) : Finetuning(given), head_(model().part<Classifier>()) {}

  data::Example prepare(const data::Record& record, const Random& random) const override {
    data::Example example;
    add_view(example, maybe_augmented_code(record, random, example.tally), random);
    const auto category =
        std::ranges::lower_bound(head_.categories, record.text("category")) - head_.categories.begin();
    example.labels = {{.first = 0, .end = 1, .id = static_cast<int32_t>(category)}};
    return example;
  }

  /// The head's features with their gradient, as if every token were a whole example.
  MemoryNeeds memory_needs() const override { return {.per_token = 2 * nn::kFloatBytes * head_.inner.outputs()}; }

  void compute_gradients(Step& step) override {
    const auto count = static_cast<double>(step.batch().size);
    const losses::CrossEntropy loss(head_.output.bias);
    const nn::MicroBatches inputs = step.micro_batches(0);
    for (size_t i = 0; i < inputs.size(); ++i) {
      const nn::Sequences input = inputs[i];
      std::vector<int64_t> ids;
      for (const data::Label& label : step.labels_in(input)) ids.push_back(label.id);
      const at::Tensor features = head_.features(encoder().encode(input, encoder().options().pooling));
      const auto [sum, correct] =
          loss({features, kernels::upload(at::tensor(ids), input.compute.device)}, {head_.output.weight});
      step.add_metric("accuracy", correct.to(at::kDouble) / count);
      step.backward(sum / count, /*last=*/i + 1 == inputs.size());
    }
  }

 private:
  const Classifier& head_;
};

Scores evaluate_categories(const Evaluation& evaluation) {
  const at::NoGradGuard no_grad;
  const models::Model& model = evaluation.model;
  const auto& head = model.part<Classifier>();
  const at::Tensor vectors = embed_together(model, model.encoder(), texts_of(evaluation.records, "code"),
                                            evaluation.compared_pooling(), evaluation.group, evaluation.tally);
  const at::Tensor best = head.output(head.features(vectors)).argmax(1).cpu();

  Tally known;
  for (const data::Record& record : evaluation.known.empty() ? evaluation.records : evaluation.known)
    ++known[std::string(record.text("category"))];
  const std::string commonest = std::ranges::max_element(known, {}, &Tally::value_type::second)->first;

  Scores sums;
  for (size_t i = 0; i < evaluation.records.size(); ++i) {
    const data::Record& record = evaluation.records[i];
    const std::string& guess = head.categories[best.const_data_ptr<int64_t>()[i]];
    if (evaluation.write) evaluation.write(to_text({{"line", record.line}, {"category", guess}}, -1));
    sums["accuracy"] += guess == record.text("category") ? 1 : 0;
    sums["majority_accuracy"] += commonest == record.text("category") ? 1 : 0;
  }
  return averaged(sums, evaluation.records.size());
}

}  // namespace

TaskSpec classify_spec() {
  return {
      .name = "classify",
      .options = {ClassifyOptions::declare},
      .columns = {{.name = "category", .keys = {"category"}, .type = data::Column::kTag, .is_label = true}},
      .takes_names_alike = true,
      .heads = std::make_shared<ClassifyHeads>(),
      .make = make_task<Classify>,
      .evaluate = evaluate_categories,
      .main_score = "accuracy",
      .scoring_requires = "a row with a category",
      .predicts_singly = true,
  };
}

}  // namespace cognate::tasks
