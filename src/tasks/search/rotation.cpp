#include "tasks/search/rotation.h"

#include "infer/embed.h"
#include "kernels/l2_normalize.h"
#include "models/stock/stock_options.h"
#include "tasks/search/spec.h"

namespace cognate::tasks {
namespace {

bool asks_for_rotation(const TaskOptions& options) {
  return options.own.get<SearchOptions>().rotate && !options.dimensions.empty();
}

bool can_rotate(const TaskOptions& options, const models::ModelOptions& model) {
  return std::ranges::count(model.family().options, &models::StockOptions::declare) > 0 && !model.lora.is_on() &&
         model.projection == 0 && !options.freeze_encoder;
}

std::vector<std::string> rotation_layers(const models::ModelOptions& model) {
  return {nn::Dense::Shape{model.width, /*has_tanh=*/false, /*has_bias=*/false}.to_text()};
}

/// [pairs, width], of length 1, on the host.
at::Tensor embed_sample(const TaskContext& context, std::string_view field, const infer::Prompt& prompt) {
  constexpr uint64_t kSample = 1536;
  const models::Model& model = context.model;
  const uint64_t available = context.corpus.wait_for(data::ExampleOrder::kFirstWindow);
  std::vector<tokenize::Encoded> encoded;
  for (uint64_t i = 0; i < std::min(kSample, available); ++i) {
    const data::Record pair = context.corpus.at(data::permute(i, available, Random(0)));
    encoded.push_back(model.description().encode(prompt.before(pair.text(field)), "", context.data.view_length()));
  }
  const models::Encoder& encoder = model.encoder();
  return kernels::l2_normalize(
      infer::embed_ids(model, encoder, infer::ids_of(encoded), encoder.trained_output(), prompt.unpooled).cpu());
}

}  // namespace

void add_rotation_layer(const TaskOptions& options, models::ModelOptions& model) {
  if (!asks_for_rotation(options) || !can_rotate(options, model)) return;
  std::vector<std::string>& dense = model.own.get<models::StockOptions>().dense;
  if (dense.empty()) dense = rotation_layers(model);
}

void rotate_for_nesting(const TaskContext& context) {
  if (!asks_for_rotation(context.options)) return;
  const models::Description& description = context.model.description();
  const models::ModelOptions& model = description.options;
  if (!can_rotate(context.options, model) || model.own.get<models::StockOptions>().dense != rotation_layers(model)) {
    spdlog::warn("task.rotate is left out: it takes a released `init` with no dense layer, LoRA or projection head");
    return;
  }
  const at::NoGradGuard no_grad;
  const at::Tensor agreement = embed_sample(context, "docstring", infer::query_prompt(description))
                                   .t()
                                   .mm(embed_sample(context, "code", infer::document_prompt(description)));
  const at::Tensor directions = std::get<1>(at::linalg_eigh((agreement + agreement.t()).to(at::kDouble))).flip(1);
  for (const auto& [name, weight] : context.model.encoder().named_parameters()) {
    if (name.starts_with(models::kDenseLayers)) weight.copy_(directions.t().to(at::kFloat).mm(weight.cpu()));
  }
}

}  // namespace cognate::tasks
