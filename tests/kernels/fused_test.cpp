// Cognate's own GPU kernels against plain twins on the CPU, with the very same dropout masks.

#include "kernels/cuda/arguments.h"
#include "kernels/cuda/launch.h"
#include "kernels/norm.h"
#include "kernels/pooling.h"
#include "support/devices.h"
#include "support/twins.h"

namespace cognate::kernels {
namespace {

class Fused : public test::OnEachDevice {
 protected:
  static Dropout noise(int64_t rows, double rate) {
    return {at::randint(INT32_MIN, INT32_MAX, {rows}, at::kInt), rate, 7};
  }
  static Dropout noise_there(const Dropout& masks) { return {there(masks.row_keys), masks.rate, masks.site}; }
  /// Values that `type` holds exactly.
  static at::Tensor input_of(at::ScalarType type, at::IntArrayRef shape) {
    return at::randn(shape).to(type).to(at::kFloat).requires_grad_();
  }
};

TEST_P(Fused, Dropout) {
  for (const at::ScalarType type : precisions()) {
    for (const int64_t width : {1, 7, 16, 520}) {
      SCOPED_TRACE(c10::str(type, ", width ", width));
      const at::Tensor x = input_of(type, {301, width});
      const Dropout masks = noise(301, 0.3);
      const at::Tensor factors = masks.factors(width);
      test::expect_twins(dropout(there(x).to(type), noise_there(masks)), x * factors, {x}, tolerance(type));
      test::expect_twins(relu_dropout(there(x).to(type), noise_there(masks)), x.relu() * factors, {x}, tolerance(type));
    }
  }
}

TEST_P(Fused, DropoutOfAViewAndOfNoNumbers) {
  const at::Tensor x = test::input({10, 24});
  const Dropout masks = noise(9, 0.5);
  const auto part = [](const at::Tensor& all) { return all.flatten().narrow(0, 3, 9 * 16).view({9, 16}); };
  test::expect_twins(dropout(part(there(x)), noise_there(masks)), part(x) * masks.factors(16), {x});
  // An overflow must reach the loss.
  EXPECT_TRUE(relu_dropout(there(at::full({9, 8}, NAN)), noise_there(masks)).isnan().all().item<bool>());
}

TEST_P(Fused, Norm) {
  for (const at::ScalarType type : precisions()) {
    for (const auto& [rows, width] : {std::pair{150, 3}, {1, 16}, {150, 133}, {70, 384}, {30, 1024}, {8300, 12}}) {
      for (const double rate : {0.0, 0.3}) {
        SCOPED_TRACE(c10::str(type, ", width ", width, ", rate ", rate));
        const at::Tensor x = input_of(type, {rows, width});
        const at::Tensor residual = (at::randn({rows, width}) + 5).requires_grad_();
        const at::Tensor weight = test::input({width});
        const at::Tensor bias = test::input({width});
        const Dropout masks = noise(rows, rate);
        const auto fast = [&] {
          return dropout_add_norm(there(x).to(type), there(residual), noise_there(masks), there(weight), there(bias),
                                  1e-3);
        };
        const auto plain = [&] {
          return at::layer_norm(x * masks.factors(width) + residual, {width}, weight, bias, 1e-3);
        };
        const std::vector inputs{x, residual, weight, bias};
        const Hidden both = fast();
        EXPECT_TRUE(both.for_matmul.equal(both.fp32.to(type)));
        test::expect_twins(both.fp32 + 2 * both.for_matmul, 3 * plain(), inputs, tolerance(type));
        test::expect_twins(fast().for_matmul, plain(), inputs, tolerance(type));
        test::expect_twins(fast().fp32, plain(), {residual, weight, bias}, tolerance(at::kFloat));
        const at::NoGradGuard no_grad;
        test::expect_close(fast().fp32, plain());
      }
    }
  }
}

TEST_P(Fused, Pooling) {
  const std::vector<int64_t> offsets{0, 1, 17, 50, 350, 352};
  for (const int64_t width : {1, 70}) {
    const at::Tensor x = at::randint(-9, 9, {352, width}, at::kFloat).requires_grad_();  // with ties
    test::expect_twins(mean_pool(there(x), offsets), mean_pool(x, offsets), {x});
    test::expect_twins(max_pool(there(x), offsets), max_pool(x, offsets), {x});
  }
}

COGNATE_ON_GPU(Fused);

#ifdef COGNATE_CUDA
TEST(FusedKernels, CompileForEachGenerationOfCards) {
  const int oldest = cuda_versions().runtime < 13000 ? 61 : 75;
  for (const int capability : {oldest, 90}) {
    for (const char* name :
         {cuda::DropoutArguments::kName, cuda::ReluBackwardArguments::kName, cuda::NormArguments::kName,
          cuda::NormBackwardArguments::kName, cuda::MeanArguments::kName}) {
      EXPECT_TRUE(cuda::compile({name, gpu_precisions(capability).back(), 4, 512}, capability).starts_with("\177ELF"));
    }
  }
}
#endif

}  // namespace
}  // namespace cognate::kernels
