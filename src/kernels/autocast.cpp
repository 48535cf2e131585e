#include "kernels/autocast.h"

#include <ATen/autocast_mode.h>

namespace cognate::kernels {

std::string_view precision_name(at::ScalarType precision) {
  return precision == at::kFloat ? "fp32" : precision == at::kHalf ? "fp16" : "bf16";
}

std::optional<at::ScalarType> precision_named(std::string_view name) {
  for (const at::ScalarType type : {at::kFloat, at::kHalf, at::kBFloat16}) {
    if (name == precision_name(type)) return type;
  }
  return std::nullopt;
}

Autocast::Autocast(at::Device device, at::ScalarType precision)
    : device_(device.type()),
      was_enabled_(at::autocast::is_autocast_enabled(device_)),
      was_caching_(at::autocast::is_autocast_cache_enabled()),
      previous_(at::autocast::get_autocast_dtype(device_)) {
  at::autocast::set_autocast_cache_enabled(false);
  at::autocast::set_autocast_enabled(device_, precision != at::kFloat);
  if (precision != at::kFloat) at::autocast::set_autocast_dtype(device_, precision);
}

Autocast::~Autocast() {
  at::autocast::set_autocast_cache_enabled(was_caching_);
  at::autocast::set_autocast_enabled(device_, was_enabled_);
  at::autocast::set_autocast_dtype(device_, previous_);
}

at::ScalarType Autocast::current(at::Device device) {
  const at::DeviceType type = device.type();
  return at::autocast::is_autocast_enabled(type) ? at::autocast::get_autocast_dtype(type) : at::kFloat;
}

}  // namespace cognate::kernels
