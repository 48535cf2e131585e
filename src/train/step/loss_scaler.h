#pragma once

#include <cstdint>

namespace cognate::train {

/// Dynamic loss scaling for fp16, by the rules of PyTorch's GradScaler.
struct LossScaler {
  static constexpr double kFirstScale = 65536;
  static constexpr int64_t kDefaultWindow = 2000;
  /// Gradients that overflow even at this scale are not finite for another reason.
  static constexpr double kLeastScale = 0x1p-14;

  double asked = kFirstScale;  // by the config
  double scale = kFirstScale;
  int64_t steps_since_change = 0;
  int64_t skipped_steps = 0;

  /// Takes `value` as the scale if the config did not ask for it before.
  void ask_for(double value) {
    if (value != asked) asked = scale = value;
  }
  /// Halves the scale after an overflow, and doubles it after `window` steps without one.
  void count_step(bool overflowed, int64_t window);
  bool has_collapsed() const { return scale < kLeastScale; }
};

}  // namespace cognate::train
