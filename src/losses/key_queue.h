#pragma once

#include "kernels/losses/queue_loss.h"
#include "nn/module.h"

namespace cognate::losses {

/// The newest keys, each with the identity of its example, in a ring.
class KeyQueue {
 public:
  /// It holds no values until it is cleared or restored.
  KeyQueue(int64_t size, int64_t width);

  void clear();

  /// Takes any number, in order.
  void push(const kernels::Keys& keys);
  const kernels::Keys& slots() const { return slots_; }
  /// From 0 to 1.
  double fill() const;
  nn::NamedTensors state() const;

 private:
  kernels::Keys slots_;
  at::Tensor pushed_;  // a count on the host
};

}  // namespace cognate::losses
