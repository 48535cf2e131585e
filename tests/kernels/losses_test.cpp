#include "kernels/autocast.h"
#include "kernels/losses/batch_loss.h"
#include "kernels/losses/distillation_loss.h"
#include "kernels/losses/group_loss.h"
#include "kernels/losses/vocabulary_loss.h"
#include "kernels/memory_pool.h"
#include "support/devices.h"
#include "support/twins.h"

namespace cognate::kernels {
namespace {

class Losses : public test::OnEachDevice {
 protected:
  static at::Tensor unit(const at::Tensor& x) { return x / x.norm(2, -1, true); }
  static Keys keys_there(const Keys& keys) { return {there(keys.vectors), there(keys.identities)}; }

  static void expect_same(const LossSum& fast, const LossSum& plain, const std::vector<at::Tensor>& inputs) {
    test::expect_twins(fast.sum, plain.sum, inputs);
    EXPECT_EQ(fast.correct.item<int64_t>(), plain.correct.item<int64_t>());
  }
};

TEST_P(Losses, Queue) {
  for (const int64_t slots : {1, 100, 20'000}) {
    for (const int64_t identities : {1, 5}) {  // with 1, no slot is filled
      const at::Tensor queries = unit(at::randn({40, 8})).requires_grad_();
      const Keys positives{unit(queries.detach() + 0.2 * at::randn({40, 8})), at::randint(1, 5, {40}, at::kLong)};
      const Keys queue{unit(at::randn({slots, 8})), at::randint(identities, {slots}, at::kLong)};
      expect_same(queue_loss(there(queries), keys_there(positives), keys_there(queue), 0.07),
                  plain_queue_loss(queries, positives, queue, 0.07), {queries});
    }
  }
}

TEST_P(Losses, Distillation) {
  for (const int64_t count : {1, 7, 400}) {
    for (const Distance distance : {Distance::kKl, Distance::kMarginMse}) {
      const at::Tensor queries = unit(at::randn({count, 8})).requires_grad_();
      const at::Tensor candidates = unit(at::randn({2 * count, 8})).requires_grad_();
      const at::Tensor teacher = at::randn({count, 2 * count});
      teacher.masked_fill_(teacher.lt(0.5), -INFINITY).diagonal().fill_(1);
      const auto rows_of = [](const at::Tensor& all) {
        return [all](int64_t first, int64_t end) { return all.slice(0, first, end); };
      };
      test::expect_twins(distillation_loss(there(queries), there(candidates), rows_of(there(teacher)), distance, 0.5),
                         plain_distillation_loss(queries, candidates, rows_of(teacher), distance, 0.5),
                         {queries, candidates});
    }
  }
}

TEST_P(Losses, Batch) {
  for (const int64_t examples : {1, 7, 900}) {
    const at::Tensor vectors = unit(at::randn({examples, 8}) + 0.2 * at::randn({2, examples, 8})).requires_grad_();
    const at::Tensor identities = at::randint(examples, {examples}, at::kLong);
    expect_same(batch_loss(there(vectors), there(identities), 0.07), plain_batch_loss(vectors, identities, 0.07),
                {vectors});
  }
}

TEST_P(Losses, Group) {
  for (const int64_t count : {1, 7, 900}) {
    for (const bool same : {false, true}) {
      const at::Tensor queries = unit(at::randn({count, 8})).requires_grad_();
      const at::Tensor others = same ? queries : unit(at::randn({2 * count, 8})).requires_grad_();
      const at::Tensor tags = at::randint(1 + count / 3, {others.size(0), 2}, at::kLong);
      const at::Tensor own = tags.slice(0, 0, count);
      expect_same(group_loss({there(queries), there(own)}, {there(others), there(tags)}, same, 0.07),
                  plain_group_loss({queries, own}, {others, tags}, same, 0.07), {queries, others});
    }
  }
}

TEST_P(Losses, NeitherAClassMateNorACopyIsANegative) {
  const at::Tensor vectors = there(unit(at::randn({4, 8})));
  const auto loss = [&](const std::vector<int64_t>& tags) {
    const Tagged all{vectors, there(at::tensor(tags).view({4, 2}))};
    return group_loss(all, all, /*same=*/true, 0.07).sum.item<double>();
  };
  EXPECT_EQ(loss({1, 1, 1, 2, 1, 3, 1, 4}), 0);
  EXPECT_EQ(loss({1, 9, 1, 9, 2, 9, 2, 9}), 0);
  EXPECT_GT(loss({1, 1, 1, 2, 2, 3, 2, 4}), 0);
}

TEST_P(Losses, Vocabulary) {
  for (const auto& [rows, words] : {std::pair<int64_t, int64_t>{1, 1}, {3, 9000}, {700, 1100}}) {
    const at::Tensor states = test::input({rows, 6}, 3);
    const at::Tensor weight = test::input({words, 6});
    const at::Tensor bias = test::input({words});
    const at::Tensor targets =
        at::where(at::rand({rows}) < 0.5, states.mm(weight.t()).argmax(1), at::randint(words, {rows}, at::kLong));
    expect_same(vocabulary_loss(there(states), there(weight), there(bias), there(targets)),
                plain_vocabulary_loss(states, weight, bias, targets), {states, weight, bias});
    expect_same(vocabulary_loss(there(states), there(weight), {}, there(targets)),
                plain_vocabulary_loss(states, weight, {}, targets), {states, weight});

    const at::Tensor mixed = [&] {
      const Autocast autocast(device(), at::kHalf);
      return vocabulary_loss(there(states), there(weight), there(bias), there(targets)).sum;
    }();
    test::expect_twins(mixed, plain_vocabulary_loss(states, weight, bias, targets).sum, {states, weight, bias}, 1e-2);
  }
}

COGNATE_ON_EACH_DEVICE(Losses);

TEST(VocabularyLoss, NeverHoldsFullLogits) {
  const at::Tensor weight = test::input({500'000, 4});
  const at::Tensor states = test::input({128, 4});  // the logits would be 256 MB
  take_pool_peak();
  const int64_t before = take_pool_peak();
  vocabulary_loss(states, weight, {}, at::randint(500'000, {128}, at::kLong)).sum.backward();
  const int64_t taken = take_pool_peak() - before;
  EXPECT_GT(taken, weight.nbytes());  // its gradient
  EXPECT_LT(taken, weight.nbytes() + 4'000'000);
}

}  // namespace
}  // namespace cognate::kernels
