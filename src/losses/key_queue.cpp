#include "losses/key_queue.h"

#include <ATen/ATen.h>

#include <algorithm>

namespace cognate::losses {

KeyQueue::KeyQueue(int64_t size, int64_t width)
    : slots_{at::empty({size, width}, at::kFloat), at::empty({size}, at::kLong)}, pushed_(at::empty({}, at::kLong)) {}

void KeyQueue::clear() {
  for (const nn::NamedTensor& part : state()) part.tensor.zero_();
}

void KeyQueue::push(const kernels::Keys& keys) {
  const int64_t size = slots_.vectors.size(0);
  const int64_t count = keys.vectors.size(0);
  const int64_t overwritten = std::max<int64_t>(0, count - size);  // by later keys of this same batch
  const at::Tensor places =
      (at::arange(overwritten, count, slots_.identities.options()) + pushed_.item<int64_t>()).remainder(size);
  slots_.vectors.index_copy_(0, places, keys.vectors.slice(0, overwritten));
  slots_.identities.index_copy_(0, places, keys.identities.slice(0, overwritten));
  pushed_ += count;
}

double KeyQueue::fill() const {
  return std::min(1.0, pushed_.item<double>() / static_cast<double>(slots_.vectors.size(0)));
}

nn::NamedTensors KeyQueue::state() const {
  return {{"queue.pushed", pushed_}, {"queue.identities", slots_.identities}, {"queue.vectors", slots_.vectors}};
}

}  // namespace cognate::losses
