#include "infer/finite.h"

#include <array>

#include "nn/sequences.h"

namespace cognate::infer {

void require_finite(const at::Tensor& rows) {
  if (!rows.norm(2, -1).isfinite().all().item<bool>()) throw NotFinite();
}

void require_finite_output(const models::Model& model) {
  const models::Description& description = model.description();
  const auto sample = description.tokenizer.encode("function add(a, b) { return a + b; }", description.max_length);
  const std::array sequences{std::span(sample.ids)};
  nn::Compute compute = model.compute();
  compute.precision = at::kFloat;  // training in fp16 has its own way with an overflow
  const at::NoGradGuard no_grad;
  const nn::Sequences input(data::pack(sequences, {0}), compute);
  require_finite(model.encoder().encode(input, model.encoder().trained_output()));
  if (&model.text_encoder() != &model.encoder()) require_finite(model.text_encoder().encode(input, "mean"));
}

}  // namespace cognate::infer
