#include "kernels/cuda/fused.h"

#include "kernels/cuda/arguments.h"
#include "kernels/cuda/launch.h"
#include "kernels/function.h"

namespace cognate::kernels::cuda {
namespace {

// Elements in a pack: 16 bytes of the widest type that a kernel mostly moves.
constexpr int kElementwisePack = 8;
constexpr int kNormPack = 4;

int64_t warps_for(int64_t items) { return (items + kWarpSize - 1) / kWarpSize; }
int pack_for(int64_t width, int best) { return width % best == 0 ? best : 1; }

bool is_dense(const at::Tensor& x) { return x.is_contiguous() && x.storage_offset() % kElementwisePack == 0; }
at::Tensor dense(const at::Tensor& x) {
  return !x.defined() || is_dense(x) ? x : x.clone(at::MemoryFormat::Contiguous);
}

template <typename T = void>
T* pointer_to(const at::Tensor& x) {
  return x.defined() ? static_cast<T*>(x.data_ptr()) : nullptr;
}

Mask mask_for(const at::Tensor& x, const Dropout& noise) {
  TORCH_CHECK(!noise.active() || (noise.row_keys.device() == x.device() && noise.row_keys.size(0) == x.size(0)),
              "dropout: the keys do not fit ", x.sizes(), " on ", x.device());
  return noise.mask();
}

at::Tensor drop_into(const at::Tensor& x, at::Tensor out, const Dropout& noise, bool relu) {
  const DropoutArguments given{pointer_to(x), pointer_to(out), x.size(0), x.size(1), mask_for(x, noise), relu};
  const int pack = pack_for(given.width, kElementwisePack);
  TORCH_CHECK(x.numel() / pack <= UINT32_MAX, "dropout: ", x.sizes(), " is too large; lower train.micro_batch_tokens");
  launch(x.device(), {DropoutArguments::kName, x.scalar_type(), pack}, warps_for(x.numel() / pack), &given);
  return out;
}

struct FusedDropout : Function<FusedDropout> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x, const Dropout& noise) {
    save_value(context, noise);
    return drop_into(x, at::empty_like(x), noise, /*relu=*/false);
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    const at::Tensor grad = dense(grads[0]);
    return {drop_into(grad, at::empty_like(grad), saved_value<Dropout>(context), /*relu=*/false), {}};
  }
};

struct FusedReluDropout : Function<FusedReluDropout> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x, const Dropout& noise) {
    context->mark_dirty({x});
    context->save_for_backward({x});
    save_value(context, noise.mask().scale);
    return drop_into(x, x, noise, /*relu=*/true);
  }

  /// The output is positive exactly where the gradient passes, so the mask is not needed.
  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    const at::Tensor y = context->get_saved_variables()[0];
    const at::Tensor grad = dense(grads[0]);
    const at::Tensor out = at::empty_like(y);
    const ReluBackwardArguments given{pointer_to(grad), pointer_to(y), pointer_to(out), y.numel(),
                                      saved_value<float>(context)};
    const int pack = pack_for(given.size, kElementwisePack);
    launch(y.device(), {ReluBackwardArguments::kName, y.scalar_type(), pack}, warps_for(given.size / pack), &given);
    return {out, {}};
  }
};

struct FusedNorm : Function<FusedNorm> {
  struct Call {
    Dropout noise;
    at::ScalarType type;
  };

  /// Gives the result in fp32, and then in the type of `x` if that is another.
  static variable_list forward(AutogradContext* context, const at::Tensor& x, const at::Tensor& residual,
                               const at::Tensor& weight, const at::Tensor& bias, const Dropout& noise, double eps,
                               bool trains) {
    const at::Tensor out = at::empty_like(residual);
    const at::Tensor rounded = x.scalar_type() == at::kFloat ? at::Tensor() : at::empty_like(x);
    const at::Tensor normal = trains ? at::empty_like(residual) : at::Tensor();
    const at::Tensor factors = at::empty({x.size(0)}, residual.options());
    const NormArguments given{.x = pointer_to(x),
                              .residual = pointer_to<float>(residual),
                              .weight = pointer_to<float>(weight),
                              .bias = pointer_to<float>(bias),
                              .out = pointer_to<float>(out),
                              .rounded = pointer_to(rounded),
                              .normal = pointer_to<float>(normal),
                              .factors = pointer_to<float>(factors),
                              .rows = x.size(0),
                              .width = x.size(1),
                              .mask = mask_for(x, noise),
                              .eps = static_cast<float>(eps)};
    launch(x.device(), {NormArguments::kName, x.scalar_type(), pack_for(given.width, kNormPack), given.width},
           given.rows, &given);
    context->save_for_backward({weight, normal, factors});
    context->set_materialize_grads(false);
    save_value(context, Call{noise, x.scalar_type()});
    return rounded.defined() ? variable_list{out, rounded} : variable_list{out};
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    constexpr int64_t kMostWarps = 2048;  // the same on every card, so that the sums are too
    constexpr int64_t kFewestRowsInWarp = 4;
    const variable_list saved = context->get_saved_variables();
    const auto& [weight, normal, factors] = std::tie(saved[0], saved[1], saved[2]);
    const auto& [noise, type] = saved_value<Call>(context);
    const int64_t warps = std::clamp<int64_t>(normal.size(0) / kFewestRowsInWarp, 1, kMostWarps);
    const at::Tensor grad = dense(grads[0]);
    const at::Tensor grad_rounded = grads.size() > 1 ? dense(grads[1]) : at::Tensor();
    const at::Tensor grad_x = at::empty_like(normal, type);
    const at::Tensor grad_residual = at::empty_like(normal);
    const at::Tensor parts = at::empty({warps, 2, normal.size(1)}, normal.options());
    const NormBackwardArguments given{.grad = pointer_to<float>(grad),
                                      .grad_rounded = pointer_to(grad_rounded),
                                      .weight = pointer_to<float>(weight),
                                      .normal = pointer_to<float>(normal),
                                      .factors = pointer_to<float>(factors),
                                      .grad_x = pointer_to(grad_x),
                                      .grad_residual = pointer_to<float>(grad_residual),
                                      .sums = pointer_to<float>(parts),
                                      .rows = normal.size(0),
                                      .width = normal.size(1),
                                      .warps = warps,
                                      .mask = noise.mask()};
    launch(normal.device(), {NormBackwardArguments::kName, type, pack_for(given.width, kNormPack), given.width}, warps,
           &given);
    const at::Tensor sums = parts.sum(0);
    return {grad_x, grad_residual, sums[0], sums[1], {}, {}, {}};
  }
};

struct MeanRows : Function<MeanRows> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& x, const at::Tensor& starts) {
    at::Tensor out = at::empty({starts.size(0) - 1, x.size(1)}, x.options());
    const MeanArguments given{pointer_to<float>(x), pointer_to<int64_t>(starts), pointer_to<float>(out), out.size(0),
                              out.size(1)};
    launch(x.device(), {MeanArguments::kName}, warps_for(out.numel()), &given);
    context->save_for_backward({starts});
    save_value(context, x.size(0));
    return out;
  }

  static variable_list backward(AutogradContext* context, const variable_list& grads) {
    const at::Tensor lengths = context->get_saved_variables()[0].diff();
    return {(grads[0] / lengths.unsqueeze(1)).repeat_interleave(lengths, 0, saved_value<int64_t>(context)), {}};
  }
};

}  // namespace

at::Tensor dropout(const at::Tensor& x, const Dropout& noise) { return FusedDropout::apply(dense(x), noise); }

at::Tensor relu_dropout(const at::Tensor& x, const Dropout& noise) { return FusedReluDropout::apply(dense(x), noise); }

Hidden dropout_add_norm(const at::Tensor& x, const at::Tensor& residual, const Dropout& noise, const at::Tensor& weight,
                        const at::Tensor& bias, double eps) {
  const variable_list outputs = FusedNorm::apply(dense(x), dense(residual.to(at::kFloat)), dense(weight), dense(bias),
                                                 noise, eps, at::GradMode::is_enabled());
  return {outputs.front(), outputs.back()};
}

at::Tensor mean_rows(const at::Tensor& x, const at::Tensor& starts) {
  TORCH_CHECK(x.scalar_type() == at::kFloat, "mean_rows: expected fp32, but got ", x.scalar_type());
  return MeanRows::apply(x.contiguous(), starts);
}

}  // namespace cognate::kernels::cuda
