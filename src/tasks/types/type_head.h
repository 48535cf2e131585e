#pragma once

#include "data/sampling/batch.h"
#include "losses/loss.h"
#include "models/encoder.h"

namespace cognate::tasks {

/// ContraCode's: a linear layer, ReLU, and a linear layer with a score for each type.
class TypeHead final : public nn::Module {
 public:
  static constexpr const char* kName = "type_head";

  TypeHead(const models::Encoder& encoder, std::vector<std::string> types, int64_t inner_width);

  const std::vector<std::string>& types() const { return types_; }
  int64_t inner_width() const { return inner_.outputs(); }

  /// [names, state width]: the mean of each name's pieces, or for an LSTM the first. `names` count in all `states`.
  at::Tensor pool(const at::Tensor& states, std::span<const data::Label> names) const;
  /// [names, types]
  at::Tensor logits(const at::Tensor& pooled) const { return output_(inner_(pooled).relu()); }
  /// The cross-entropy, summed.
  losses::Value loss(const at::Tensor& pooled, const at::Tensor& types, const nn::Compute& compute) const;

 private:
  std::vector<std::string> types_;
  bool averages_;
  nn::Linear inner_;
  nn::Linear output_;
};

}  // namespace cognate::tasks
