#include "kernels/attention.h"
#include "kernels/decoding/past_tokens.h"
#include "kernels/losses/vocabulary_loss.h"
#include "kernels/memory_pool.h"
#include "kernels/vocabulary/best_words.h"
#include "kernels/vocabulary/table.h"
#include "support/devices.h"
#include "support/twins.h"

namespace cognate::kernels {
namespace {

class Decoding : public test::OnEachDevice {};

TEST_P(Decoding, BestWords) {
  for (const auto& [rows, words] : {std::pair<int64_t, int64_t>{1, 9}, {37, 1025}, {5, 20'003}}) {
    const at::Tensor states = at::randn({rows, 6}) * 3;
    const at::Tensor table = at::randn({words, 6});
    const at::Tensor barred = at::zeros({words}).index_fill_(0, at::arange(0, words, 3), -INFINITY);
    for (const at::Tensor& bias : {at::randn({words}), at::Tensor()}) {
      const BestWords fast = WordRanker(there(table), there(bias), there(barred))(there(states), 6);
      const BestWords plain = plain_best_words(states, table, bias, barred, 6);
      test::expect_close(fast.logits, plain.logits);
      test::expect_close(fast.log_sums, plain.log_sums);
      EXPECT_TRUE(fast.ids.cpu().equal(plain.ids));
    }
  }
}

TEST_P(Decoding, RowsAttendToTheirAncestors) {
  constexpr int64_t kHeads = 3;
  for (const int64_t width : {12, 120}) {
    PastTokens past;
    at::Tensor whole = at::empty({2, 0, 3 * width});  // [rows, tokens, query and key and value]
    for (int64_t step = 0; step < 20; ++step) {
      const at::Tensor projected = at::randn({whole.size(0), 3 * width});
      whole = at::cat({whole, projected.unsqueeze(1)}, 1);
      const at::Tensor fast = past.attend(there(projected), kHeads);
      for (int64_t row = 0; row < whole.size(0); ++row) {
        const std::vector<at::Tensor> parts = whole[row].chunk(3, 1);
        const AttentionLayout layout{{0, 1}, {0, step + 1}, kHeads};
        test::expect_close(fast[row], plain_attention(parts[0].slice(0, step), parts[1], parts[2], layout, {})[0]);
      }
      const at::Tensor parents = at::randint(whole.size(0), {1 + step % 5}, at::kLong);
      const auto* first = parents.const_data_ptr<int64_t>();
      past.keep({{first, first + parents.numel()}, there(parents)});
      whole = whole.index_select(0, parents);
    }
  }
}

TEST_P(Decoding, WordScores) {
  const at::Tensor states = test::input({600, 6}, 3);
  const at::Tensor weight = test::input({1100, 6});
  const at::Tensor bias = test::input({1100});
  const at::Tensor targets = at::randint(1100, {600, 1}, at::kLong);
  const WordScores fast = score_words(there(states), there(weight), there(bias), there(targets.squeeze(1)), true);
  const at::Tensor plain = at::linear(states, weight, bias).log_softmax(1);
  test::expect_close(fast.best_other, plain.scatter(1, targets, -INFINITY).amax(1));
  test::expect_twins(at::stack({fast.target, fast.mean}),
                     at::stack({plain.gather(1, targets).squeeze(1), plain.mean(1)}), {states, weight, bias});
}

TEST_P(Decoding, ALargeTableAddsToItsGradient) {
  const at::Tensor values = at::randn({300'000, 8});
  const at::Tensor ids = at::tensor({5, 299'999, 5});
  const at::Tensor targets = at::tensor({7, 5, 123'456}).to(at::kLong);
  const at::Tensor plain = values.clone().requires_grad_();
  plain_vocabulary_loss(at::embedding(plain, ids), plain, {}, targets).sum.backward();

  const at::Tensor table = there(values).requires_grad_();
  table.mutable_grad() = at::ones_like(table);
  take_pool_peak();
  const int64_t before = take_pool_peak();
  vocabulary_loss(look_up(table, there(ids)), table, {}, there(targets)).sum.backward();
  if (!on_gpu()) {
    EXPECT_LT(take_pool_peak() - before, table.nbytes() / 4);
  }
  test::expect_close(table.grad(), plain.grad() + 1);
}

COGNATE_ON_EACH_DEVICE(Decoding);

TEST(WordRanker, NeverHoldsFullLogits) {
  const at::Tensor table = at::randn({500'000, 36});  // too large to be laid out once
  const WordRanker ranker(table, {}, at::zeros({500'000}));
  const at::Tensor states = at::randn({128, 36});  // the logits would be 256 MB
  take_pool_peak();
  const int64_t before = take_pool_peak();
  EXPECT_EQ(ranker(states, 1).ids[0].item<int64_t>(), table.mv(states[0]).argmax().item<int64_t>());
  EXPECT_LT(take_pool_peak() - before, 4'000'000);
}

}  // namespace
}  // namespace cognate::kernels
