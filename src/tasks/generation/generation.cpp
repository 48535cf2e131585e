// Training for the tasks with a decoder: names, summaries and deobfuscation.

#include <spdlog/fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <numeric>

#include "augment/obfuscation.h"
#include "base/error.h"
#include "infer/beam_search.h"
#include "metrics/overlap.h"
#include "syntax/language.h"
#include "tasks/finetune/finetuning.h"
#include "tasks/generation/outputs.h"
#include "tasks/generation/passes.h"
#include "tasks/generation/spec.h"
#include "tasks/generation/windows.h"

namespace cognate::tasks {
namespace {

/// The views are the source and the target, which is empty if there is nothing to predict.
class Generation final : public Finetuning {
 public:
  explicit Generation(const TaskContext& given) : Finetuning(given) {
    const tokenize::Tokenizer& tokenizer = model().description().tokenizer;
    keeps_case_ = tokenizer.decode(tokenizer.encode("aB", 16).ids).find('B') != std::string::npos;
    if (kind() == "deobfuscate") check_names_can_be_hidden();
  }

  data::Example prepare(const data::Record& record, const Random& random) const override {
    data::Example example;
    std::string target;
    if (kind() == "deobfuscate") {
      target = hide_names(record, random, example);
    } else {
      add_view(example,
               as_decoder_reads(model(), maybe_augmented_code(record, random, example.tally), record.text("language")),
               random, record.text("language"));
      target = kind() == "names" ? spelt(record.text("name")) : record.text("docstring");
    }
    const int32_t language = usual_output_language(model(), record.text("language"));
    add_target(example, target.empty() ? tokenize::Encoded() : infer::encode_output(model(), target, language));
    return example;
  }

  MemoryNeeds memory_needs() const override { return writing_memory_needs(model()); }

  void compute_gradients(Step& step) override {
    int64_t predicted = 0;
    std::vector<int64_t> sizes;
    for (const data::Example& example : step.batch().examples) {
      predicted += std::max<int64_t>(0, std::ssize(example.views[1]) - 1);
      sizes.push_back(writing_size(example.views[0], example.views[1]));
    }
    const at::Tensor count = step.count_all(predicted);
    train_to_write(model(), step, {step.micro_batches(0, sizes), step.micro_batches(1, sizes), count}, /*last=*/true);
  }

  std::vector<std::string> describe(const Tally& tally) const override {
    std::vector<std::string> lines = Finetuning::describe(tally);
    lines.push_back(describe_cut_targets(model(), tally));
    if (const int64_t empty = count_of(tally, "no target"); empty > 0) {
      lines.push_back(fmt::format("left out {} that did not parse or had no name to hide", counted(empty, "example")));
    }
    return lines;
  }

 private:
  const std::string& kind() const { return model().description().task.kind; }

  void check_names_can_be_hidden() const {
    constexpr uint64_t kSample = 256;
    const uint64_t available = context().corpus.wait_for(data::ExampleOrder::kFirstWindow);
    const uint64_t tried = std::min(kSample, available);
    uint64_t usable = 0;
    for (uint64_t i = 0; i < tried; ++i)
      usable += prepare(context().corpus.at(i * available / tried), Random(0)).views[1].empty() ? 0 : 1;
    const std::string finding =
        fmt::format("{} of {} sampled examples of data.train parse and declare a name", usable, tried);
    constexpr std::string_view kRemedy = "give source code in a language that has a grammar";
    if (usable == 0) throw InputError("{}, so there is nothing to deobfuscate; {}", finding, kRemedy);
    if (2 * usable < tried) spdlog::warn("only {}, and the rest are left out; {}", finding, kRemedy);
  }

  /// A tokenizer that drops case would lose where the words of a name start.
  std::string spelt(std::string_view name) const {
    if (keeps_case_) return std::string(name);
    return fmt::to_string(fmt::join(metrics::name_parts(name), " "));
  }

  /// Adds the source, and gives the target.
  std::string hide_names(const data::Record& record, const Random& random, data::Example& example) const {
    const std::string code = record.fields.contains("variants") ? random.with("variant").pick(record.programs())
                                                                : maybe_augmented_code(record, random, example.tally);
    const auto& [obfuscation, one_by_one] = context().options.own.get<ObfuscationOptions>();
    const std::string_view language = record.text("language");
    const augment::Obfuscation hidden =
        augment::obfuscate(code, language, obfuscation, random.with("names"), context().augment.grammars);
    std::vector<size_t> order(hidden.names.size());
    std::iota(order.begin(), order.end(), 0);
    if (one_by_one) random.with("order").shuffle(order);

    const auto read = [&](std::string_view text, data::Example& into) {
      add_view(into, as_decoder_reads(model(), std::string(text), language), random, language);
      return count_of(into.tally, "truncated") == 0;
    };
    if (!read(hidden.code, example) && !order.empty()) {
      const NameWindows windows(hidden, context().data.view_length(), [&](std::string_view text) {
        data::Example trial;
        return read(text, trial);
      });
      std::vector<bool> shown = windows.shown_in(hidden.code);
      if (one_by_one && !shown[order.front()]) {
        const std::string_view window = windows.around(order.front());
        data::Example later;
        read(window, later);
        example.views = std::move(later.views);
        shown = windows.shown_in(window);
      }
      std::erase_if(order, [&](size_t name) { return !shown[name]; });
    }
    std::string target;
    for (const size_t name : order) {
      const auto& [placeholder, original] = hidden.names[name];
      target += fmt::format("{}{} {}", target.empty() ? "" : " | ", placeholder, spelt(original));
    }
    return target;
  }

  bool keeps_case_;
};

data::Items hide_function_name(data::Record record, data::Use use, augment::Grammars grammars) {
  keep_first_variant(record);
  std::string& code = record.fields["code"].front();
  std::string name(record.text("name"));
  name.erase(0, name.find_last_of(".:#") + 1);  // CodeSearchNet qualifies it
  if (name.empty()) name = augment::find_function_name(code, record.text("language"), grammars);
  if (syntax::words_of(name).empty() && use != data::Use::kPredicting) return {data::Skipped{"nameless function"}};
  code = augment::without_name(code, name);
  // In training every function has a name, so one that has none gets its place.
  if (name.empty() && code.starts_with("function")) code.insert(0, "const x = ");
  record.fields["name"] = {name};
  return {std::move(record)};
}

}  // namespace

data::Items preprocess_named(data::Record record, data::Use use) {
  return hide_function_name(std::move(record), use, augment::Grammars::kAll);
}

data::Items preprocess_named_first_edition(data::Record record, data::Use use) {
  return hide_function_name(std::move(record), use, augment::Grammars::kFirstEdition);
}

data::Items preprocess_obfuscable(data::Record record, data::Use use) {
  if (use != data::Use::kTraining) keep_first_variant(record);
  return {std::move(record)};
}

std::unique_ptr<Task> make_generation(const TaskContext& context) { return std::make_unique<Generation>(context); }

}  // namespace cognate::tasks
