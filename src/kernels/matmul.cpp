#include "kernels/matmul.h"

#include <ATen/Parallel.h>
#include <hwy/aligned_allocator.h>

#include <algorithm>

#include "kernels/autocast.h"
#include "kernels/cpu/loops.h"
#include "kernels/function.h"
#include "kernels/tasks.h"

namespace cognate::kernels {
namespace {

// The right side is packed a slab at a time, which all threads share in the last-level cache.
constexpr int64_t kSlabDepth = 512;
constexpr int64_t kSlabColumns = 2048;
static_assert(kSlabDepth * kSlabColumns * sizeof(float) == kMatmulBufferBytes);

constexpr int64_t kFewestRows = 4 * cpu::kProductRows;
constexpr int64_t kMostRows = 16 * cpu::kProductRows;

int64_t parts_of(int64_t size, int64_t unit) { return (size + unit - 1) / unit; }

/// Where each run of rows starts, and the end. Runs shrink, so that the threads finish together.
std::vector<int64_t> cut_rows(int64_t rows, int64_t threads) {
  std::vector<int64_t> starts{0};
  while (starts.back() < rows) {
    const int64_t share = (rows - starts.back()) / (2 * threads) / cpu::kProductRows * cpu::kProductRows;
    starts.push_back(std::min(rows, starts.back() + std::clamp(share, kFewestRows, kMostRows)));
  }
  return starts;
}

/// `whole` lacks its right side, which is `b`.
void multiply_slab(const cpu::Product& whole, cpu::Strided b) {
  thread_local hwy::AlignedVector<float> buffer;
  const int64_t width = cpu::panel_width();
  const int64_t panels = parts_of(whole.columns, width);
  buffer.resize(std::max<size_t>(buffer.size(), panels * width * whole.depth));
  float* const packed = buffer.data();
  at::parallel_for(0, panels, 1, [&](int64_t first, int64_t last) {
    cpu::pack_panels(b, whole.depth, whole.columns, first, last, packed);
  });

  const int64_t threads = at::get_num_threads();
  const std::vector<int64_t> starts = cut_rows(whole.rows, threads);
  const int64_t runs = std::ssize(starts) - 1;
  const int64_t bands = std::min(panels, parts_of(2 * threads, runs));  // of columns, if the rows are too few
  for_each_task(runs * bands, [&](int64_t task) {
    const int64_t run = task / bands;
    const int64_t row = starts[run];
    const int64_t column = panels * (task % bands) / bands * width;
    const int64_t end = std::min(whole.columns, panels * (task % bands + 1) / bands * width);
    cpu::multiply({whole.a.from(row), packed + column * whole.depth, whole.start.from(row, column),
                   whole.c.from(row, column), starts[run + 1] - row, end - column, whole.depth});
  });
}

struct LinearMap : Function<LinearMap> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x, const at::Tensor& weight,
                            const std::optional<at::Tensor>& bias) {
    context->save_for_backward({x, weight});
    save_value(context, bias.has_value());
    return kernels::matmul(x, weight.t(), bias.value_or(at::Tensor()));
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    const variable_list saved = context->get_saved_variables();
    variable_list result(3);
    if (context->needs_input_grad(0)) result[0] = kernels::matmul(grads[0], saved[1]);
    if (context->needs_input_grad(1)) result[1] = kernels::matmul(grads[0].t(), saved[0]);
    if (saved_value<bool>(context) && context->needs_input_grad(2)) result[2] = grads[0].sum(0);
    return result;
  }
};

/// Each pass casts the weight to the type of `x` for itself, so that no copy outlasts it.
struct FrozenMap : Function<FrozenMap> {
  struct Weights {
    at::Tensor weight, bias;
  };

  static at::Tensor product(const at::Tensor& a, const at::Tensor& b, const at::Tensor& start) {
    const Autocast as_given(a.device(), at::kFloat);
    const at::Tensor right = b.to(a.scalar_type());
    if (a.is_cpu() && a.scalar_type() == at::kFloat) return kernels::matmul(a, right, start);
    return start.defined() ? at::addmm(start.to(a.scalar_type()), a, right) : a.mm(right);
  }

  static at::Tensor forward(AutogradContext* context, const at::Tensor& x, const Weights& weights) {
    save_value(context, weights.weight);
    return product(x, weights.weight.t(), weights.bias);
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    return {product(grads[0], saved_value<at::Tensor>(context), {}), {}};
  }
};

}  // namespace

bool prefers_blas() {
#ifdef __x86_64__
  return !__builtin_cpu_is("amd") || !__builtin_cpu_supports("avx2");
#else
  return true;
#endif
}

bool emulates_bf16() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx512bw") && !__builtin_cpu_supports("avx512bf16");
#else
  return false;
#endif
}

at::Tensor matmul(const at::Tensor& a, const at::Tensor& b, const at::Tensor& start) {
  if (!prefers_blas()) return tiled_product(a, b, start);
  if (!start.defined()) return a.mm(b);
  return start.dim() == 2 ? start.addmm_(a, b) : start.addmm(a, b);
}

at::Tensor tiled_product(const at::Tensor& a, const at::Tensor& b, const at::Tensor& start) {
  const int64_t rows = a.size(0);
  const int64_t depth = a.size(1);
  const int64_t columns = b.size(1);
  const bool in_place = start.defined() && start.dim() == 2;
  TORCH_CHECK(b.size(0) == depth && (!start.defined() || (start.size(-1) == columns && start.is_contiguous())) &&
                  (!in_place || start.size(0) == rows),
              "matmul: ", a.sizes(), " and ", b.sizes(), " do not fit each other or the start");
  at::Tensor out = in_place ? start : at::empty({rows, columns}, at::kFloat);
  if (depth == 0 || out.numel() == 0) return start.defined() ? out.copy_(start) : out.zero_();

  const auto usable = [](const at::Tensor& x) {
    return x.stride(0) == 1 || x.stride(1) == 1 ? x : x.clone(at::MemoryFormat::Contiguous);
  };
  const auto strided = [](const at::Tensor& x) {
    return cpu::Strided{x.const_data_ptr<float>(), x.stride(0), x.stride(1)};
  };
  const at::Tensor left = usable(a);
  const at::Tensor right = usable(b);
  const cpu::Matrix c{out.data_ptr<float>(), columns};
  const cpu::Strided first =
      start.defined() ? cpu::Strided{start.const_data_ptr<float>(), in_place ? columns : 0} : cpu::Strided{};
  const int64_t slabs = parts_of(depth, kSlabDepth);
  for (int64_t column = 0; column < columns; column += kSlabColumns) {
    for (int64_t slab = 0; slab < slabs; ++slab) {
      const int64_t k = depth * slab / slabs;
      multiply_slab({strided(left).from(0, k), nullptr, (slab == 0 ? first : c).from(0, column), c.from(0, column),
                     rows, std::min(kSlabColumns, columns - column), depth * (slab + 1) / slabs - k},
                    strided(right).from(k, column));
    }
  }
  return out;
}

at::Tensor linear(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias) {
  const bool own = x.is_cpu() && x.scalar_type() == at::kFloat && Autocast::current(x.device()) == at::kFloat;
  if (own) return LinearMap::apply(x, weight, bias.defined() ? std::optional(bias) : std::nullopt);
  return bias.defined() ? at::addmm(bias, x, weight.t()) : x.mm(weight.t());
}

at::Tensor frozen_linear(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias) {
  return FrozenMap::apply(x.to(Autocast::current(x.device())), FrozenMap::Weights{weight, bias});
}

}  // namespace cognate::kernels
