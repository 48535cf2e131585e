#pragma once

#include <ATen/core/Tensor.h>

#include <optional>
#include <string_view>

namespace cognate::kernels {

/// "fp32", "fp16" or "bf16".
std::string_view precision_name(at::ScalarType precision);
std::optional<at::ScalarType> precision_named(std::string_view name);

/// While this lasts, matrix products on such a device run in `precision`; kFloat turns that off. Casts are never
/// cached: a cached one would grow stale, and one made without gradients would rob a later pass of them.
class Autocast {
 public:
  Autocast(at::Device device, at::ScalarType precision);
  Autocast(const Autocast&) = delete;
  Autocast& operator=(const Autocast&) = delete;
  ~Autocast();

  /// kFloat if it is off.
  static at::ScalarType current(at::Device device);

 private:
  at::DeviceType device_;
  bool was_enabled_;
  bool was_caching_;
  at::ScalarType previous_;
};

}  // namespace cognate::kernels
