#pragma once

#include "data/sampling/batch.h"
#include "kernels/losses/queue_loss.h"
#include "models/encoder.h"
#include "models/task_shape.h"

namespace cognate::models {

/// ContraCode's: a linear layer, ReLU, and a linear layer with a score for each type.
class TypeHead final : public Module {
 public:
  static constexpr const char* kName = "type_head";

  TypeHead(const Encoder& encoder, const TaskShape& shape);

  /// [names, state width]: the mean of each name's pieces, or for an LSTM the first. `names` count in all `states`.
  at::Tensor pool(const at::Tensor& states, std::span<const data::Label> names) const;
  /// [names, types]
  at::Tensor logits(const at::Tensor& pooled) const { return output_(inner_(pooled).relu()); }
  /// The cross-entropy, summed.
  kernels::ContrastiveLoss loss(const at::Tensor& pooled, const at::Tensor& types, const Compute& compute) const;

 private:
  bool averages_;
  Linear inner_;
  Linear output_;
};

}  // namespace cognate::models
