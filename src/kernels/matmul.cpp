#include "kernels/matmul.h"

#include <ATen/Parallel.h>
#include <hwy/aligned_allocator.h>

#include <algorithm>

#include "kernels/autocast.h"
#include "kernels/cpu/room.h"
#include "kernels/function.h"
#include "kernels/packed/packed_matrix.h"

namespace cognate::kernels {
namespace {

/// `whole` lacks its right side, which is `b`.
void multiply_slab(const cpu::Multiplier& multiplier, cpu::Product whole, cpu::Strided b) {
  thread_local hwy::AlignedVector<float> buffer;
  float* const packed = cpu::room_in(buffer, multiplier.panels(whole.columns) * multiplier.panel_size(whole.depth));
  pack_on_threads(multiplier, b, whole.depth, whole.columns, packed);
  whole.packed_b = packed;
  multiply_on_threads(multiplier, whole);
}

/// The same as `matmul`, for an `a` that is largely zeros.
at::Tensor sparse_matmul(const at::Tensor& a, const at::Tensor& b, const at::Tensor& start = {}) {
  return tiled_product(cpu::sparse_multiplier(), a, b, start);
}

struct LinearMap : Function<LinearMap> {
  struct Form {
    bool has_bias;
    Zeros zeros;
  };

  static at::Tensor forward(AutogradContext* context, const at::Tensor& x, const at::Tensor& weight,
                            const std::optional<at::Tensor>& bias, Zeros zeros) {
    context->save_for_backward({x, weight});
    save_value(context, Form{bias.has_value(), zeros});
    const at::Tensor start = bias.value_or(at::Tensor());
    return zeros == Zeros::kInInput ? sparse_matmul(x, weight.t(), start) : kernels::matmul(x, weight.t(), start);
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    const variable_list saved = context->get_saved_variables();
    const auto [has_bias, zeros] = saved_value<Form>(context);
    const auto times_gradient = zeros == Zeros::kInGradient ? sparse_matmul : kernels::matmul;
    variable_list result(4);
    if (context->needs_input_grad(0)) result[0] = times_gradient(grads[0], saved[1], {});
    if (context->needs_input_grad(1)) {
      result[1] = zeros == Zeros::kInInput ? sparse_matmul(saved[0].t(), grads[0]).t()
                                           : times_gradient(grads[0].t(), saved[0], {});
    }
    if (has_bias && context->needs_input_grad(2)) result[2] = grads[0].sum(0);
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

cpu::Multiplier fastest_multiplier() {
#ifdef __x86_64__
  // From Zen 3 on, a core adds and multiplies at once. The older families are named, since the compiler knows them all.
  const bool older = __builtin_cpu_is("amdfam15h") || __builtin_cpu_is("amdfam17h");
  if (!prefers_blas() && !older) return cpu::paired_multiplier();
#endif
  return cpu::plain_multiplier();
}

bool has_bf16_tiles() {
#ifdef __x86_64__
  return __builtin_cpu_supports("amx-bf16");
#else
  return false;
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
  if (!prefers_blas()) return tiled_product(fastest_multiplier(), a, b, start);
  if (!start.defined()) return a.mm(b);
  return start.dim() == 2 ? start.addmm_(a, b) : start.addmm(a, b);
}

at::Tensor tiled_product(const cpu::Multiplier& multiplier, const at::Tensor& a, const at::Tensor& b,
                         const at::Tensor& start) {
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
  const at::Tensor left = usable(a);
  const at::Tensor right = usable(b);
  const cpu::Matrix c{out.data_ptr<float>(), columns};
  const cpu::Strided first =
      start.defined() ? cpu::Strided{start.const_data_ptr<float>(), in_place ? columns : 0} : cpu::Strided{};
  // The right side is packed a slab at a time, which all threads share in the last-level cache.
  constexpr int64_t kWidest = 2048;
  constexpr int64_t kSlabElements = kMatmulBufferBytes / sizeof(float);
  const int64_t width = std::min(columns, kWidest);
  const int64_t slab =
      std::min(multiplier.slab_depth, kSlabElements / (multiplier.panels(width) * multiplier.panel_width));
  for (int64_t column = 0; column < columns; column += width) {
    for (int64_t k = 0; k < depth; k += slab) {
      multiply_slab(multiplier,
                    {strided(left).from(0, k), nullptr, (k == 0 ? first : c).from(0, column), c.from(0, column), rows,
                     std::min(width, columns - column), std::min(slab, depth - k)},
                    strided(right).from(k, column));
    }
  }
  return out;
}

at::Tensor linear(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias, Zeros zeros) {
  const bool own = x.is_cpu() && x.scalar_type() == at::kFloat && Autocast::current(x.device()) == at::kFloat;
  if (own) {
    return LinearMap::apply(x, weight, bias.defined() ? std::optional(bias) : std::nullopt,
                            prefers_blas() ? Zeros::kFew : zeros);
  }
  return bias.defined() ? at::addmm(bias, x, weight.t()) : x.mm(weight.t());
}

at::Tensor frozen_linear(const at::Tensor& x, const at::Tensor& weight, const at::Tensor& bias) {
  return FrozenMap::apply(x.to(Autocast::current(x.device())), FrozenMap::Weights{weight, bias});
}

}  // namespace cognate::kernels
