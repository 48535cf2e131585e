// The code that calls LibTorch's CUDA kernels, against plain twins on the CPU. It runs on a real card or the simulated
// one.

#include "base/random.h"
#include "kernels/autocast.h"
#include "kernels/cuda/attention.h"
#include "kernels/cuda/length_buckets.h"
#include "kernels/lstm/lstm.h"
#include "support/devices.h"
#include "support/twins.h"

namespace cognate::kernels {
namespace {

using cuda::AttentionKernel;

AttentionLayout any_layout(Random& random, int64_t sequences, uint64_t longest, int64_t heads, bool causal) {
  AttentionLayout layout{{0}, {0}, heads, causal};
  for (int64_t i = 0; i < sequences; ++i) {
    const uint64_t keys = 1 + random.below(1 + random.below(longest));
    layout.key_offsets.push_back(layout.key_offsets.back() + static_cast<int64_t>(keys));
    layout.query_offsets.push_back(layout.query_offsets.back() + 1 +
                                   static_cast<int64_t>(random.below(causal ? keys : keys + 9)));
  }
  return layout;
}

class CudaPaths : public test::OnEachDevice {
 protected:
  static bool has_flash(at::ScalarType type) {
    return cuda::choose_attention_kernel(gpu_capability(device()), type, 64) == AttentionKernel::kFlash;
  }

  static std::vector<std::pair<at::ScalarType, AttentionKernel>> attention_cases() {
    std::vector<std::pair<at::ScalarType, AttentionKernel>> cases;
    for (const at::ScalarType type : precisions()) {
      cases.emplace_back(type, AttentionKernel::kEfficient);
      if (has_flash(type)) cases.emplace_back(type, AttentionKernel::kFlash);
    }
    return cases;
  }

  static Dropout noise_for(int64_t rows, double rate) { return {there(at::zeros({rows}, at::kInt)), rate, 1, 7}; }

  static void expect_plain_attention(const AttentionLayout& layout, int64_t head, int64_t heads_per_key = 1) {
    const at::Tensor q = test::input({layout.query_offsets.back(), layout.heads * head});
    const at::Tensor both = test::input({layout.key_offsets.back(), 2 * layout.heads / heads_per_key * head});
    for (const auto& [type, kernel] : attention_cases()) {
      // A rate that drops nothing still takes the way of dropout.
      for (const double rate : {0.0, 1e-9}) {
        SCOPED_TRACE(c10::str(type, ", kernel ", static_cast<int>(kernel), ", head ", head, ", rate ", rate,
                              ", causal ", layout.causal));
        const auto parts = there(both).to(type).chunk(2, 1);
        const at::Tensor fast =
            cuda::attention(there(q).to(type), parts[0], parts[1], layout, noise_for(q.size(0), rate), kernel);
        test::expect_twins(fast, plain_attention(q, both.chunk(2, 1)[0], both.chunk(2, 1)[1], layout, {}), {q, both},
                           tolerance(type));
      }
    }
  }
};

TEST_P(CudaPaths, Attention) {
  Random random(0);
  for (const bool causal : {false, true}) {
    for (const int64_t head : {5, 64})
      expect_plain_attention({{0, 70, 79, 88, 89}, {0, 130, 139, 148, 151}, 3, causal}, head);
    const AttentionLayout many = any_layout(random, 24, 300, 2, causal);
    EXPECT_GT(cuda::LengthBuckets(many).buckets.size(), 2);
    expect_plain_attention(many, 32);
  }
}

TEST_P(CudaPaths, AttentionWithWindowsAndGroupedKeys) {
  for (const std::vector<int64_t>& offsets : {std::vector<int64_t>{0, 150, 151, 160, 256}, {0, 7}}) {
    for (const int64_t window : {1, 5, 64}) expect_plain_attention({offsets, offsets, 2, false, window}, 12);
    expect_plain_attention({offsets, offsets, 6, true}, 16, 3);
  }
}

/// With the rows of the identity as values, the output is the weights after dropout, which shows the mask. The plain
/// twin gets that mask, so the backward pass must have drawn it again.
TEST_P(CudaPaths, AttentionWithDropout) {
  constexpr int64_t kHeads = 2;
  constexpr int64_t kHead = 128;
  constexpr double kRate = 0.25;
  std::vector<int64_t> offsets{0};
  for (const int64_t length : {128, 97, 97, 120, 33, 1}) offsets.push_back(offsets.back() + length);
  while (offsets.size() < 30) offsets.push_back(offsets.back() + 9);
  const AttentionLayout layout{offsets, offsets, kHeads};
  const std::vector<int64_t> lengths = [&] {
    const at::Tensor steps = at::tensor(offsets).diff();
    return std::vector(steps.const_data_ptr<int64_t>(), steps.const_data_ptr<int64_t>() + steps.numel());
  }();
  std::vector<at::Tensor> identities;
  identities.reserve(lengths.size());
  for (const int64_t length : lengths) identities.push_back(at::eye(length, kHead).repeat({1, kHeads}));
  const at::Tensor qkv = test::input({3, offsets.back(), kHeads * kHead}, 0.7);
  const Dropout noise = noise_for(offsets.back(), kRate);

  for (const auto& [type, kernel] : attention_cases()) {
    SCOPED_TRACE(c10::str(type, ", kernel ", static_cast<int>(kernel)));
    const auto attend = [&](const at::Tensor& v, const Dropout& site) {
      return cuda::attention(there(qkv[0]).to(type), there(qkv[1]).to(type), there(v).to(type), layout, site, kernel);
    };
    const at::Tensor kept = attend(at::cat(identities), noise).gt(0).cpu();
    EXPECT_FALSE(kept.equal(attend(at::cat(identities), noise.at(1)).gt(0).cpu()));
    EXPECT_NEAR(kept.slice(0, 0, kHead).to(at::kFloat).mean().item<double>(), 1 - kRate, 0.02);
    std::vector<at::Tensor> plain;
    for (size_t i = 0; i < lengths.size(); ++i) {
      const auto own = [&](const at::Tensor& x) {
        return x.narrow(0, offsets[i], lengths[i]).view({-1, kHeads, kHead}).transpose(0, 1);
      };
      const at::Tensor weights = (own(qkv[0]).bmm(own(qkv[1]).mT()) / std::sqrt(kHead)).softmax(2);
      plain.push_back(
          (weights * own(kept).slice(2, 0, lengths[i]) / (1 - kRate)).bmm(own(qkv[2])).transpose(0, 1).flatten(1));
    }
    test::expect_twins(attend(qkv[2], noise), at::cat(plain), {qkv}, tolerance(type));
  }
}

/// Why sequences are padded into buckets. The output is linear in v, so with one mask in both passes, <out, out> would
/// equal <v, the gradient of v>.
TEST_P(CudaPaths, TheEfficientKernelLosesItsMaskGivenOffsets) {
  const at::Tensor q = there(at::randn({1, 97, 2, 16}) * 2);
  const at::Tensor v = there(at::randn({1, 97, 2, 16})).requires_grad_();
  const at::Tensor starts = there(at::tensor({0, 40, 80, 97}));
  const at::Tensor out =
      std::get<0>(at::_efficient_attention_forward(q, q, v, {}, starts, starts, 40, 40, 0.5, 0, true));
  out.backward(out.detach());
  const auto agreement = ((v * v.grad()).sum() / out.square().sum()).item<double>();
#ifdef COGNATE_CUDA
  if (std::abs(agreement - 1) < 1e-3) GTEST_SKIP() << "this LibTorch has mended it";
#endif
  EXPECT_LT(agreement, 0.9);
}

/// Cognate has no use for these yet. On a real card, this shows that the simulated one has them right.
TEST_P(CudaPaths, WindowsAndBiasesAreAsInScaledDotProductAttention) {
  const at::Tensor q = test::input({2, 24, 4, 16});
  const at::Tensor kv = test::input({2, 2, 40, 4, 16});
  const at::Tensor ahead = at::arange(40) - (at::arange(24) + 16).unsqueeze(1);
  const auto plain = [&](const at::Tensor& mask, const at::Tensor& both) {
    return at::scaled_dot_product_attention(q.transpose(1, 2), both[0].transpose(1, 2), both[1].transpose(1, 2), mask)
        .transpose(1, 2);
  };
  const auto half = [&](const at::Tensor& x) { return there(x).to(at::kHalf); };
  const at::Tensor bias = at::randn({2, 4, 24, 40});
  const auto efficient = [&](std::optional<int64_t> window) {
    return std::get<0>(at::_efficient_attention_forward(half(q), half(kv[0]), half(kv[1]), half(bias), {}, {}, {}, {},
                                                        0,
                                                        /*custom_mask_type=*/2, true, {}, {}, window));
  };
  test::expect_twins(efficient({}), plain(bias.masked_fill(ahead.gt(0), -INFINITY), kv), {q, kv}, tolerance(at::kHalf));
  // Values alone: autograd does not pass this kernel's window on to its backward pass.
  test::expect_close(efficient(7), plain(bias.masked_fill(ahead.gt(0) | ahead.le(-7), -INFINITY), kv),
                     tolerance(at::kHalf));

  if (!has_flash(at::kHalf)) return;
  const at::Tensor grouped = test::input({2, 2, 40, 2, 16});
  const auto rows = [&](const at::Tensor& x) { return half(x).flatten(0, 1); };
  const at::Tensor flash = std::get<0>(at::_flash_attention_forward(
      rows(q), rows(grouped[0]), rows(grouped[1]), there(at::tensor({0, 24, 48})), there(at::tensor({0, 40, 80})), 24,
      40, 0, false, false, {}, /*window_size_left=*/5, /*window_size_right=*/3));
  test::expect_twins(flash.view(q.sizes()), plain(ahead.ge(-5) & ahead.le(3), grouped.repeat_interleave(2, 3)),
                     {q, grouped}, tolerance(at::kHalf));
}

COGNATE_ON_GPU(CudaPaths);

using StockLstm = test::OnEachDevice;

TEST_P(StockLstm, InOneOrBothDirections) {
  const std::vector<int64_t> offsets{0, 3, 4, 40, 43, 60};
  const at::Tensor x = test::input({60, 8});
  for (const at::ScalarType type : precisions()) {
    std::vector<at::Tensor> inputs{x};
    std::vector<LstmWeights> on_host;
    for (const size_t directions : {1, 2}) {
      const LstmWeights& added =
          on_host.emplace_back(test::input({64, 8}), test::input({64, 16}, 0.2), test::input({64}), test::input({64}));
      inputs.insert(inputs.end(), {added.input, added.recurrent, added.input_bias, added.recurrent_bias});
      std::vector<LstmWeights> on_device;
      std::vector<at::Tensor> plain;
      for (size_t i = 0; i < directions; ++i) {
        const LstmWeights& own = on_host[i];
        on_device.push_back({there(own.input), there(own.recurrent), there(own.input_bias), there(own.recurrent_bias)});
        plain.push_back(plain_lstm(x, offsets, own, /*reverse=*/i == 1));
      }
      const at::Tensor fast = [&] {
        const Autocast autocast(device(), type);
        return packed_lstm(there(x), offsets, on_device);
      }();
      test::expect_twins(fast, at::cat(plain, 1), inputs, 2 * tolerance(type));
    }
  }
}

COGNATE_ON_EACH_DEVICE(StockLstm);

TEST(AttentionKernel, IsFlashOnlyWhereThatRuns) {
  using cuda::choose_attention_kernel;
  EXPECT_EQ(choose_attention_kernel(86, at::kBFloat16, 64), AttentionKernel::kFlash);
  for (const int older : {60, 70, 75})
    EXPECT_EQ(choose_attention_kernel(older, at::kHalf, 64), AttentionKernel::kEfficient);
  EXPECT_EQ(choose_attention_kernel(90, at::kFloat, 64), AttentionKernel::kEfficient);
  EXPECT_EQ(choose_attention_kernel(90, at::kHalf, 256), AttentionKernel::kEfficient);
}

TEST(LengthBuckets, AreFewerForTheLongHalfOfABatch) {
  std::vector<int64_t> offsets{0};
  for (int64_t length = 1024; length > 500; length -= 12) offsets.push_back(offsets.back() + length);
  EXPECT_EQ(cuda::LengthBuckets({offsets, offsets, 8}).buckets.size(), 2);
}

TEST(LengthBuckets, AreFewAndGiveEachRowAPlaceOfItsOwn) {
  Random random(0);
  for (int trial = 0; trial < 40; ++trial) {
    const int64_t sequences = trial < 20 ? 1 + trial : 96;
    const AttentionLayout layout = any_layout(random, sequences, 1024, 1, trial % 2 == 0);
    const cuda::LengthBuckets padded(layout);
    EXPECT_LE(padded.buckets.size(), cuda::LengthBuckets::kMostBuckets);
    for (const auto& [places, rows] :
         {std::pair{padded.query_places, padded.query_rows}, {padded.key_places, padded.key_rows}}) {
      EXPECT_EQ(std::set(places.begin(), places.end()).size(), places.size());
      EXPECT_LT(std::ranges::max(places), c10::sum_integers(rows));
    }
    if (sequences < 96) continue;
    EXPECT_LT(c10::sum_integers(padded.key_rows), layout.key_offsets.back() * 3 / 2);  // as the footprint counts on
  }
}

}  // namespace
}  // namespace cognate::kernels
