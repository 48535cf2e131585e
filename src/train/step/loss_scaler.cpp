#include "train/step/loss_scaler.h"

#include <limits>

namespace cognate::train {

void LossScaler::count_step(bool overflowed, int64_t window) {
  if (overflowed) {
    scale /= 2;
    steps_since_change = 0;
    ++skipped_steps;
  } else if (++steps_since_change >= window) {
    if (2 * scale <= std::numeric_limits<float>::max()) scale *= 2;
    steps_since_change = 0;
  }
}

}  // namespace cognate::train
