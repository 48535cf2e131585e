#include "infer/finite.h"

#include <array>

#include "infer/embed.h"

namespace cognate::infer {

void require_finite(const at::Tensor& rows) {
  if (!rows.norm(2, -1).isfinite().all().item<bool>()) throw NotFinite();
}

void require_finite_output(const models::Model& model) {
  const models::Description& description = model.description();
  const auto sample = description.tokenizer.encode("function add(a, b) { return a + b; }", description.max_length);
  const std::array sequences{std::span(sample.ids)};
  embed_ids(model, model.encoder(), sequences, model.encoder().trained_output());
  if (&model.text_encoder() != &model.encoder()) embed_ids(model, model.text_encoder(), sequences, "mean");
}

}  // namespace cognate::infer
