// The GPU's norm kernels with a warp of 32 host threads. The simulated device has one thread for a warp, and so cannot
// show whether the lanes share a row correctly.

#include <barrier>
#include <cmath>
#include <numeric>
#include <thread>

#include "kernels/cuda/arguments.h"
#include "kernels/dropout.h"
#include "support/twins.h"

#define COGNATE_UNROLL

namespace cognate::kernels::cuda {
namespace {

constexpr int kLanes = kWarpSize;

struct Warp {
  int64_t index = 0;
  std::barrier<> in_step{kLanes};
  std::array<float, kLanes> values{};
};
thread_local Warp* own_warp = nullptr;
thread_local int own_lane = 0;

int lane_index() { return own_lane; }
int64_t warp_index() { return own_warp->index; }
float square_root(float value) { return std::sqrt(value); }

float warp_sum(float value) {
  own_warp->values[own_lane] = value;
  own_warp->in_step.arrive_and_wait();
  const float sum = std::accumulate(own_warp->values.begin(), own_warp->values.end(), 0.0F);
  own_warp->in_step.arrive_and_wait();
  return sum;
}

template <typename T>
T* address(T* pointer) {
  return pointer;
}

}  // namespace
}  // namespace cognate::kernels::cuda

#ifndef __clang__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"  // GCC cannot see that a lane has the same packs in each loop
#endif
#include "kernels/cuda/kernels.h"
#ifndef __clang__
#pragma GCC diagnostic pop
#endif

namespace cognate::kernels::cuda {
namespace {

/// One warp more than asked for, as a block may have.
template <typename Chosen, typename Arguments>
void run_warps(int64_t warps, const Arguments& given) {
  for (int64_t index = 0; index <= warps; ++index) {
    Warp warp{index};
    std::array<std::jthread, kLanes> threads;
    for (int lane = 0; lane < kLanes; ++lane) {
      threads[lane] = std::jthread([&, lane] {
        own_warp = &warp;
        own_lane = lane;
        Chosen::run(given);
      });
    }
  }
}

template <int PackSize, int Width>
void expect_layer_norm() {
  using Chosen = Kernels<float, PackSize, Width>;
  constexpr int64_t kRows = 5;
  constexpr int64_t kWarps = 2;
  const auto of = [](const at::Tensor& x) { return x.data_ptr<float>(); };
  const auto unwritten = [](at::IntArrayRef shape) { return at::full(shape, NAN); };
  const std::vector inputs{test::input({kRows, Width}), test::input({kRows, Width}), test::input({Width}),
                           test::input({Width})};
  const Dropout noise{at::arange(kRows, at::kInt), 0.3};
  const at::Tensor plain = at::layer_norm(inputs[0] * noise.factors(Width) + inputs[1], {Width}, inputs[2], inputs[3]);

  const at::Tensor out = unwritten({kRows, Width});
  const at::Tensor normal = unwritten({kRows, Width});
  const at::Tensor factors = unwritten({kRows});
  run_warps<Chosen>(kRows, NormArguments{of(inputs[0]), of(inputs[1]), of(inputs[2]), of(inputs[3]), of(out), nullptr,
                                         of(normal), of(factors), kRows, Width, noise.mask(), 1e-5F});
  test::expect_close(out, plain);

  const at::Tensor upstream = at::randn_like(plain);
  const at::Tensor grad_x = unwritten({kRows, Width});
  const at::Tensor grad_residual = unwritten({kRows, Width});
  const at::Tensor sums = unwritten({kWarps, 2, Width});
  run_warps<Chosen>(kWarps,
                    NormBackwardArguments{of(upstream), nullptr, of(inputs[2]), of(normal), of(factors), of(grad_x),
                                          of(grad_residual), of(sums), kRows, Width, kWarps, noise.mask()});
  const std::vector found{grad_x, grad_residual, sums.sum(0)[0], sums.sum(0)[1]};
  const std::vector expected = torch::autograd::grad({plain}, inputs, {upstream});
  for (size_t i = 0; i < found.size(); ++i) test::expect_close(found[i], expected[i]);
}

TEST(Warp, SharesARowAmongItsLanes) {
  at::manual_seed(0);
  expect_layer_norm<4, 512>();
  expect_layer_norm<4, 132>();  // only one lane has a second pack
  expect_layer_norm<1, 7>();    // most lanes have none
}

}  // namespace
}  // namespace cognate::kernels::cuda
