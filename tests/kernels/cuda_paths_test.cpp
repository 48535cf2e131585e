// The code that calls LibTorch's CUDA kernels. On the CPU the two attention kernels are stood in for by plain
// attention, behind checks of what the real ones demand; that tests the calls, and not the kernels.

#include <torch/library.h>

#include "kernels/autocast.h"
#include "kernels/cuda_attention.h"
#include "kernels/lstm.h"
#include "support/devices.h"
#include "support/twins.h"

namespace cognate::kernels {
namespace {

/// q, k and v are [batch, tokens, heads, width] for the memory-efficient kernel, and lack the batch for flash.
void stand_in(const c10::OperatorHandle& handle, torch::jit::Stack* stack) {
  const c10::FunctionSchema& schema = handle.schema();
  const auto arguments = torch::jit::pop(*stack, schema.arguments().size());
  const auto get = [&](const char* name) { return arguments[*schema.argumentIndexWithName(name)]; };
  const bool flash = schema.name() == "aten::_flash_attention_forward";
  std::array<at::Tensor, 3> x;
  for (size_t i = 0; i < x.size(); ++i) {
    x[i] = flash ? arguments[i].toTensor().unsqueeze(0) : arguments[i].toTensor();
    TORCH_CHECK(x[i].dim() == 4 && x[i].stride(3) == 1 && x[i].size(3) % 8 == 0 && x[i].stride(1) % 8 == 0);
    TORCH_CHECK(x[i].dtype() == x[0].dtype() && (!flash || x[i].scalar_type() != at::kFloat));
  }
  const auto offsets = [&](const at::Tensor& of, const char* name, const char* longest) {
    at::Tensor starts = at::arange(of.size(0) + 1) * of.size(1);
    if (!get(name).isNone()) {
      starts = get(name).toTensor();
      TORCH_CHECK(starts.scalar_type() == at::kInt && of.size(0) == 1 && (flash || get("dropout_p").toDouble() == 0));
      TORCH_CHECK(get(longest).toInt() == starts.diff().max().item<int64_t>());
    }
    starts = starts.to(at::kLong);
    return std::vector(starts.const_data_ptr<int64_t>(), starts.const_data_ptr<int64_t>() + starts.numel());
  };
  const AttentionLayout layout{offsets(x[0], flash ? "cum_seq_q" : "cu_seqlens_q", flash ? "max_q" : "max_seqlen_q"),
                               offsets(x[1], flash ? "cum_seq_k" : "cu_seqlens_k", flash ? "max_k" : "max_seqlen_k"),
                               x[0].size(2), flash ? get("is_causal").toBool() : get("custom_mask_type").toInt() == 2};
  TORCH_CHECK(flash || get("compute_log_sumexp").toBool() == at::GradMode::is_enabled());
  const auto rows = [](const at::Tensor& part) { return part.to(at::kFloat).flatten(2).flatten(0, 1); };
  const at::Tensor scaled = rows(x[0]) * (get("scale").toDouble() * std::sqrt(x[0].size(3)));
  const at::Tensor out = at::dropout(plain_attention(scaled, rows(x[1]), rows(x[2]), layout, {}),
                                     get("dropout_p").toDouble(), /*train=*/true);
  stack->emplace_back(out.view(arguments[0].toTensor().sizes()).to(x[0].dtype()));
  for (size_t i = 1; i < schema.returns().size(); ++i) {
    const bool is_tensor = schema.returns()[i].type()->kind() == c10::TypeKind::TensorType;
    stack->push_back(is_tensor ? c10::IValue(at::empty({0})) : c10::IValue(0));
  }
}

class CudaPaths : public test::OnEachDevice {
 protected:
  static void SetUpTestSuite() {
    static const torch::Library library = [] {
      torch::Library kernels(torch::Library::IMPL, "aten", c10::DispatchKey::AutogradCPU, __FILE__, __LINE__);
      for (const char* name : {"_flash_attention_forward", "_efficient_attention_forward"}) {
        kernels.impl(name, torch::CppFunction::makeFromBoxedFunction<stand_in>());
      }
      return kernels;
    }();
  }

  static std::vector<std::pair<at::ScalarType, AttentionKernel>> attention_cases() {
    std::vector<std::pair<at::ScalarType, AttentionKernel>> cases;
    for (const at::ScalarType type : precisions()) {
      cases.emplace_back(type, AttentionKernel::kEfficient);
      if (best_attention_kernel(on_gpu() ? gpu_capability(device()) : 80, type, 64) == AttentionKernel::kFlash) {
        cases.emplace_back(type, AttentionKernel::kFlash);
      }
    }
    return cases;
  }
};

TEST_P(CudaPaths, Attention) {
  for (const auto& [type, kernel] : attention_cases()) {
    for (const int64_t head : {5, 64}) {
      for (const bool causal : {false, true}) {
        const AttentionLayout layout{{0, 70, 79, 88, 89}, {0, 130, 139, 148, 151}, 3, causal};
        const at::Tensor q = test::input({89, 3 * head});
        const at::Tensor both = test::input({151, 6 * head});
        // A rate that drops nothing still takes the way of dropout.
        for (const double rate : {0.0, 1e-9}) {
          const auto parts = there(both).to(type).chunk(2, 1);
          const at::Tensor fast =
              cuda_attention(there(q).to(type), parts[0], parts[1], layout, {at::zeros({89}, at::kInt), rate}, kernel);
          test::expect_twins(fast, plain_attention(q, both.chunk(2, 1)[0], both.chunk(2, 1)[1], layout, {}), {q, both},
                             tolerance(type));
        }
      }
    }
  }
}

/// The output is linear in v, so with the same mask in both passes, <out, g> equals <v, the gradient of v>.
TEST_P(CudaPaths, AttentionDropoutRepeatsAndReachesTheBackwardPass) {
  for (const auto& [type, kernel] : attention_cases()) {
    const AttentionLayout layout{{0, 40, 80, 97}, {0, 40, 80, 97}, 2};
    const at::Tensor q = there(at::randn({97, 32}) * 2).to(type);
    const at::Tensor v = there(at::randn({97, 32})).to(type).requires_grad_();
    const Dropout noise{at::zeros({97}, at::kInt), 0.5, 1, 7};
    const at::Tensor out = cuda_attention(q, q, v, layout, noise, kernel).to(at::kFloat);
    EXPECT_TRUE(out.equal(cuda_attention(q, q, v, layout, noise, kernel).to(at::kFloat)));
    EXPECT_FALSE(out.equal(cuda_attention(q, q, v, layout, noise.at(1), kernel).to(at::kFloat)));
    out.backward(out.detach());
    test::expect_close((v * v.grad()).to(at::kFloat).sum(), out.square().sum(), tolerance(type));
  }
}

TEST_P(CudaPaths, Lstm) {
  const std::vector<int64_t> offsets{0, 3, 4, 40, 43, 60};
  const at::Tensor x = test::input({60, 8});
  const LstmWeights weights{test::input({64, 8}), test::input({64, 16}, 0.2), test::input({64}), test::input({64})};
  for (const at::ScalarType type : precisions()) {
    for (const bool reverse : {false, true}) {
      const at::Tensor fast = [&] {
        const Autocast autocast(device(), type);
        return packed_lstm(
            there(x), offsets,
            {there(weights.input), there(weights.recurrent), there(weights.input_bias), there(weights.recurrent_bias)},
            reverse);
      }();
      test::expect_twins(fast, plain_lstm(x, offsets, weights, reverse),
                         {x, weights.input, weights.recurrent, weights.input_bias, weights.recurrent_bias},
                         2 * tolerance(type));
    }
  }
}

COGNATE_ON_EACH_DEVICE(CudaPaths);

TEST(AttentionKernel, IsFlashOnlyWhereThatRuns) {
  EXPECT_EQ(best_attention_kernel(86, at::kBFloat16, 64), AttentionKernel::kFlash);
  for (const int older : {60, 70, 75})
    EXPECT_EQ(best_attention_kernel(older, at::kHalf, 64), AttentionKernel::kEfficient);
  EXPECT_EQ(best_attention_kernel(90, at::kFloat, 64), AttentionKernel::kEfficient);
  EXPECT_EQ(best_attention_kernel(90, at::kHalf, 256), AttentionKernel::kEfficient);
}

}  // namespace
}  // namespace cognate::kernels
