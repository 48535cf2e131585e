#pragma once

#include <ATen/ATen.h>

#include "base/error.h"
#include "models/model.h"

namespace cognate::infer {

/// What a model with ruined weights gives.
class NotFinite : public InputError {
 public:
  NotFinite()
      : InputError(
            "the model gives vectors that are not finite, as when its training has diverged; use an earlier "
            "checkpoint, or train again with a lower optimizer.lr") {}
};

/// Throws NotFinite unless each row has a finite length, so that it has a direction too. Waits for the device.
void require_finite(const at::Tensor& rows);

/// The same for what each of the model's encoders makes of a short function, in fp32.
void require_finite_output(const models::Model& model);

}  // namespace cognate::infer
