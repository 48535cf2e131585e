#include "tasks/generation/passes.h"

#include <ATen/ATen.h>
#include <spdlog/fmt/fmt.h>

#include "infer/beam_search.h"
#include "kernels/vocabulary/table.h"
#include "models/decoders/writing.h"

namespace cognate::tasks {
namespace {

/// A micro-batch holds one target token for this many of its tokens, or one example.
constexpr int64_t kTargetWeight = 4;

}  // namespace

int64_t writing_size(std::span<const int32_t> source, std::span<const int32_t> target) {
  return target.empty() ? 0 : std::max(std::ssize(source), kTargetWeight * std::ssize(target));
}

MemoryNeeds writing_memory_needs(const models::Model& model) {
  const auto& decoder = model.part<models::Decoder>();
  const auto [source, target] = models::writing_bytes_per_token(model);
  // The output's gradient of a small table waits for the inputs', of which there are two.
  const at::Tensor table = decoder.output_layer().table;
  const int64_t waiting = kernels::is_large_table(table) ? 0 : 2 * nn::kFloatBytes * table.numel();
  // An XLM layer keeps a copy of its weights for the source's keys and values, side by side.
  const int64_t joined = decoder.options().kind == "xlm" ? 2 * nn::kFloatBytes * *decoder.options().layers *
                                                               decoder.width() * model.encoder().state_width()
                                                         : 0;
  const int64_t in_training = waiting + joined + target * *decoder.options().max_length;
  return {.per_token = source + target / kTargetWeight,
          .per_pass = std::max(in_training, infer::beam_search_bytes(model)),
          .largest_pass = 2};
}

void train_to_write(const models::Model& model, Step& step, const WritingPasses& passes, bool last) {
  for (size_t i = 0; i < passes.sources.size(); ++i) {
    const auto [sum, correct] = models::writing_loss(model, passes.sources[i], passes.targets[i]);
    const at::Tensor part = sum / passes.predicted;
    step.add_metric(passes.metric_prefix + "accuracy", correct.to(at::kDouble) / passes.predicted);
    if (!passes.metric_prefix.empty()) step.add_metric(passes.metric_prefix + "loss", part);
    step.backward(part * passes.weight, last && i + 1 == passes.sources.size());
  }
}

void add_target(data::Example& example, tokenize::Encoded ids) {
  ++example.tally[ids.ids.empty() ? "no target" : ids.truncated ? "cut target" : "whole target"];
  example.views.push_back(std::move(ids.ids));
}

std::string describe_cut_targets(const models::Model& model, const Tally& tally) {
  return fmt::format("{} of {} targets were truncated at {} tokens", count_of(tally, "cut target"),
                     count_of(tally, "cut target") + count_of(tally, "whole target"),
                     *model.part<models::Decoder>().options().max_length);
}

}  // namespace cognate::tasks
