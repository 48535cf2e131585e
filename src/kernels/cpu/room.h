#pragma once

#include <algorithm>
#include <cstdint>

namespace cognate::kernels::cpu {

/// The start of a vector that is reused from call to call, and so only ever grows.
template <typename Buffer>
auto* room_in(Buffer& buffer, int64_t size) {
  buffer.resize(std::max<size_t>(buffer.size(), size));
  return buffer.data();
}

}  // namespace cognate::kernels::cpu
