#pragma once

// What kernels.h needs of a GPU. It is written without CUDA's headers, which a host with only a driver lacks.

#include "kernels/cuda/arguments.h"

#define COGNATE_UNROLL _Pragma("unroll")

namespace cognate::kernels::cuda {

struct Half {
  Half() = default;
  explicit Half(float value) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value)); }
  explicit operator float() const {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
  }
  unsigned short bits;
};

struct BFloat16 {
  BFloat16() = default;
  explicit BFloat16(float value) { asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value)); }
  explicit operator float() const { return __uint_as_float(static_cast<uint32_t>(bits) << 16); }
  unsigned short bits;
};

using Float = float;

constexpr int kLanes = kWarpSize;

inline int lane_index() { return threadIdx.x % kWarpSize; }
inline int64_t warp_index() { return int64_t{blockIdx.x} * (blockDim.x / kWarpSize) + threadIdx.x / kWarpSize; }

inline float warp_sum(float value) {
  COGNATE_UNROLL
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2) value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

inline float square_root(float value) { return sqrtf(value); }

template <typename T>
T* address(T* pointer) {
  return pointer;
}

}  // namespace cognate::kernels::cuda
