#include "tasks/search/teacher.h"

#include "kernels/l2_normalize.h"
#include "tasks/task_model.h"

namespace cognate::tasks {

Teacher::Teacher(const std::string& model, int64_t max_length)
    : stored_(open_model(model)),
      model_(stored_.description()),
      pooling_(stored_.task.pooling.empty() ? stored_.options.pooling : stored_.task.pooling),
      max_length_(std::min(max_length, stored_.options.input_rules().longest)),
      query_(infer::query_prompt(model_.description())),
      document_(infer::document_prompt(model_.description())) {
  if (!has_text_encoder(stored_.task) && !reads_pairs(stored_.task)) return;
  throw InputError(
      "distill.teacher must embed texts and code with one encoder, and {} does not; store its scores in the rows",
      printable(model));
}

data::Tokens Teacher::tokens_of(std::string_view text, bool is_query) const {
  return model_.description().encode((is_query ? query_ : document_).before(text), "", max_length_).ids;
}

MemoryNeeds Teacher::with_memory_needs(MemoryNeeds needs, int64_t views) const {
  constexpr int64_t kCopies = 2;
  constexpr int64_t kTokenizerBytesPerPiece = 400;
  const nn::Footprint footprint = model_.encoder().footprint({});
  needs.other_weights += nn::bytes_of(model_.encoder().named_parameters());
  needs.per_token += footprint.outside + footprint.kept;  // with no backward pass, one layer at a time
  needs.per_example += kCopies * views * nn::kFloatBytes * width();
  needs.on_host += kTokenizerBytesPerPiece * model_.description().tokenizer.vocab_size();
  return needs;
}

/// Nothing would recover from an overflow of fp16 in the teacher, so it takes fp32 instead.
void Teacher::load(const nn::Compute& compute) {
  if (!is_loaded_) formats::WeightReader(stored_).read(models::kMainModule, model_.encoder());
  is_loaded_ = true;
  nn::Compute own = compute;
  own.recomputed_layers = 0;
  if (own.precision == at::kHalf || !stored_.options.family().runs_in(own.device, own.precision))
    own.precision = at::kFloat;
  model_.set_compute(own);
}

void Teacher::encode(const Step& step, std::span<const Step::Pick> picks, const at::Tensor& vectors) const {
  const at::NoGradGuard no_grad;
  const data::Batch& batch = step.batch();
  std::vector<std::span<const int32_t>> sequences;
  std::vector<int64_t> rows;
  for (const auto& [example, view] : picks) {
    sequences.emplace_back(batch.examples[example].teacher_views[view]);
    rows.push_back(static_cast<int64_t>(view) * batch.size + batch.rows[example]);
  }
  nn::MicroBatches inputs(std::move(sequences), model_.compute(), std::move(rows));
  if (query_.unpooled + document_.unpooled > 0)
    inputs.leave_unpooled([&](int64_t row) { return (row < batch.size ? query_ : document_).unpooled; });
  for (size_t i = 0; i < inputs.size(); ++i) {
    const nn::Sequences input = inputs[i];
    vectors.index_copy_(0, input.rows, kernels::l2_normalize(model_.encoder().encode(input, pooling_)));
  }
}

}  // namespace cognate::tasks
