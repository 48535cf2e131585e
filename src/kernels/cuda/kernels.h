#pragma once

// Cognate's own GPU kernels, which NVRTC compiles when they are first used. Each replaces several passes over memory by
// one, computes in fp32, and sums in a fixed order.
//
// Whoever includes this defines what primitives.cuh does. `kLanes` threads run together as one warp; any divisor of
// kWarpSize will do.

#include "kernels/cuda/arguments.h"

namespace cognate::kernels::cuda {

/// Neighbouring elements, which one instruction can move.
template <typename T, int Count>
struct alignas(sizeof(T) * Count) Pack {
  T at[Count];
};

/// `PackSize` divides the width, and no row of a norm is wider than `Widest`.
template <typename Element, int PackSize, int Widest>
class Kernels {
 public:
  static void run(const DropoutArguments& given) {
    const auto packs_in_row = static_cast<uint32_t>(given.width / PackSize);
    for_each_item(given.rows * packs_in_row, [&](int64_t pack) {
      const uint32_t row = static_cast<uint32_t>(pack) / packs_in_row;
      Floats values = load<Element>(given.x, pack * PackSize);
      for (float& value : values.at) value = given.relu && value < 0 ? 0 : value;
      drop(values, given.mask, seed_of_row(given.mask, row), (pack - int64_t{row} * packs_in_row) * PackSize);
      store<Element>(values, given.out, pack * PackSize);
    });
  }

  static void run(const ReluBackwardArguments& given) {
    for_each_item(given.size / PackSize, [&](int64_t pack) {
      Floats grad = load<Element>(given.grad, pack * PackSize);
      const Floats y = load<Element>(given.y, pack * PackSize);
      for (int i = 0; i < PackSize; ++i) grad.at[i] = y.at[i] > 0 ? grad.at[i] * given.scale : 0;
      store<Element>(grad, given.out, pack * PackSize);
    });
  }

  static void run(const NormArguments& given) {
    const int64_t row = warp_index();
    if (row >= given.rows) return;
    const int64_t first = row * given.width;
    const uint32_t seed = seed_of_row(given.mask, row);
    Floats own[kPacksInLane];
    float sum = 0;
    for_each_pack(given.width, [&](int pack, int column) {
      own[pack] = load<Element>(given.x, first + column);
      const Floats residual = load<float>(given.residual, first + column);
      drop(own[pack], given.mask, seed, column);
      for (int i = 0; i < PackSize; ++i) sum += own[pack].at[i] += residual.at[i];
    });
    const float mean = row_mean(sum, given.width);
    float squares = 0;
    for_each_pack(given.width, [&](int pack, int /*column*/) {
      for (float& value : own[pack].at) {
        value -= mean;
        squares += value * value;
      }
    });
    const float factor = 1 / square_root(row_mean(squares, given.width) + given.eps);
    if (lane_index() == 0) address(given.factors)[row] = factor;
    for_each_pack(given.width, [&](int pack, int column) {
      Floats values = own[pack];
      for (float& value : values.at) value *= factor;
      if (given.normal != nullptr) store<float>(values, given.normal, first + column);
      const Floats weight = load<float>(given.weight, column);
      const Floats bias = load<float>(given.bias, column);
      for (int i = 0; i < PackSize; ++i) values.at[i] = values.at[i] * weight.at[i] + bias.at[i];
      store<float>(values, given.out, first + column);
      if (given.rounded != nullptr) store<Element>(values, given.rounded, first + column);
    });
  }

  static void run(const NormBackwardArguments& given) {
    const int64_t warp = warp_index();
    if (warp >= given.warps) return;
    ParameterSums sums;
    for_each_pack(given.width, [&](int pack, int /*column*/) { sums.weight[pack] = sums.bias[pack] = Floats{}; });
    for (int64_t row = warp; row < given.rows; row += given.warps) norm_backward(given, row, sums);
    for_each_pack(given.width, [&](int pack, int column) {
      store<float>(sums.weight[pack], given.sums, 2 * warp * given.width + column);
      store<float>(sums.bias[pack], given.sums, (2 * warp + 1) * given.width + column);
    });
  }

  static void run(const MeanArguments& given) {
    for_each_item(given.sequences * given.width, [&](int64_t item) {
      const int64_t first = address(given.starts)[item / given.width];
      const int64_t end = address(given.starts)[item / given.width + 1];
      const float* column = address(given.x) + item % given.width;
      float sum = 0;
      for (int64_t row = first; row < end; row += kRowsAtOnce) {
        float values[kRowsAtOnce];
        COGNATE_UNROLL
        for (int i = 0; i < kRowsAtOnce; ++i) values[i] = row + i < end ? column[(row + i) * given.width] : 0;
        COGNATE_UNROLL
        for (const float value : values) sum += value;
      }
      address(given.out)[item] = sum / static_cast<float>(end - first);
    });
  }

 private:
  using Floats = Pack<float, PackSize>;
  static constexpr int kPacksInLane = (Widest + kLanes * PackSize - 1) / (kLanes * PackSize);
  static constexpr int kRowsAtOnce = 16;  // loads in flight, where a thread walks down a column

  struct ParameterSums {
    Floats weight[kPacksInLane];
    Floats bias[kPacksInLane];
  };

  static void norm_backward(const NormBackwardArguments& given, int64_t row, ParameterSums& sums) {
    const int64_t first = row * given.width;
    Floats normal[kPacksInLane];
    Floats grad[kPacksInLane];  // of `normal`
    float sum = 0;
    float product = 0;
    for_each_pack(given.width, [&](int pack, int column) {
      const Floats exact = given.grad == nullptr ? Floats{} : load<float>(given.grad, first + column);
      const Floats rounded =
          given.grad_rounded == nullptr ? Floats{} : load<Element>(given.grad_rounded, first + column);
      const Floats weight = load<float>(given.weight, column);
      normal[pack] = load<float>(given.normal, first + column);
      for (int i = 0; i < PackSize; ++i) {
        const float both = exact.at[i] + rounded.at[i];
        sums.weight[pack].at[i] += both * normal[pack].at[i];
        sums.bias[pack].at[i] += both;
        sum += grad[pack].at[i] = both * weight.at[i];
        product += grad[pack].at[i] * normal[pack].at[i];
      }
    });
    const float mean = row_mean(sum, given.width);
    const float slope = row_mean(product, given.width);
    const float factor = address(given.factors)[row];
    const uint32_t seed = seed_of_row(given.mask, row);
    for_each_pack(given.width, [&](int pack, int column) {
      Floats values;
      for (int i = 0; i < PackSize; ++i) values.at[i] = (grad[pack].at[i] - mean - slope * normal[pack].at[i]) * factor;
      store<float>(values, given.grad_residual, first + column);
      drop(values, given.mask, seed, column);
      store<Element>(values, given.grad_x, first + column);
    });
  }

  /// Calls `work(item)` for this warp's kWarpSize items out of `count`.
  template <typename Work>
  static void for_each_item(int64_t count, const Work& work) {
    for (int lane = lane_index(); lane < kWarpSize; lane += kLanes) {
      if (const int64_t item = warp_index() * kWarpSize + lane; item < count) work(item);
    }
  }

  /// Calls `work(pack, column)` for this lane's packs of a row. Unrolled, so that arrays of them stay in registers.
  template <typename Work>
  static void for_each_pack(int64_t width, const Work& work) {
    COGNATE_UNROLL
    for (int pack = 0; pack < kPacksInLane; ++pack) {
      const int column = (pack * kLanes + lane_index()) * PackSize;
      if (column >= width) break;
      work(pack, column);
    }
  }

  static float row_mean(float own_sum, int64_t width) { return warp_sum(own_sum) / static_cast<float>(width); }

  static uint32_t seed_of_row(const Mask& mask, int64_t row) {
    return mask.threshold == 0 ? 0 : mask.seed_of(address(mask.row_keys)[row]);
  }

  static void drop(Floats& values, const Mask& mask, uint32_t seed, int64_t column) {
    if (mask.threshold == 0) return;
    for (int i = 0; i < PackSize; ++i) values.at[i] *= mask.factor(seed, static_cast<uint32_t>(column) + i);
  }

  template <typename Stored>
  static Floats load(const void* from, int64_t index) {
    const auto stored =
        address(static_cast<const Pack<Stored, PackSize>*>(from))[static_cast<uint64_t>(index) / PackSize];
    Floats values;
    for (int i = 0; i < PackSize; ++i) values.at[i] = static_cast<float>(stored.at[i]);
    return values;
  }

  template <typename Stored>
  static void store(const Floats& values, void* to, int64_t index) {
    Pack<Stored, PackSize> stored;
    for (int i = 0; i < PackSize; ++i) stored.at[i] = static_cast<Stored>(values.at[i]);
    address(static_cast<Pack<Stored, PackSize>*>(to))[static_cast<uint64_t>(index) / PackSize] = stored;
  }
};

}  // namespace cognate::kernels::cuda
