#pragma once

#include <c10/core/Device.h>
#include <c10/core/ScalarType.h>

#include <string>
#include <string_view>

namespace cognate::kernels::cuda {

/// One kernel of kernels.h, with the template's arguments.
struct Variant {
  std::string_view arguments;  // the name of its struct in arguments.h
  at::ScalarType type = at::kFloat;
  int pack_size = 1;
  int64_t widest = 1;

  auto operator<=>(const Variant&) const = default;
};

/// Machine code for a card of this capability. It needs a build with CUDA, but no card and no driver.
std::string compile(const Variant& variant, int capability);

/// Queues at least this many warps on the device's current stream. The first call for a variant compiles it.
void launch(at::Device device, const Variant& variant, int64_t warps, const void* arguments);

}  // namespace cognate::kernels::cuda
