#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "kernels/cpu/targets.h"

#define HWY_TARGET_INCLUDE "kernels/cpu/decoding_loops.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cognate::kernels::cpu::HWY_NAMESPACE {
namespace {

HWY_INLINE Vector load_or_lowest(const float* from, int64_t left) {
  return left >= kLanes ? load(from) : hn::LoadNOr(splat(-INFINITY), kFloats, from, left);
}

HWY_INLINE float largest_of(const float* values, int64_t size) {
  Vector most = splat(-INFINITY);
  for_each_vector(size,
                  [&](int64_t at, auto left) HWY_ATTR { most = hn::Max(most, load_or_lowest(values + at, left)); });
  return hn::ReduceMax(kFloats, most);
}

/// exp(values - largest), which is 0 past the end.
HWY_INLINE Vector exponentials(const float* values, int64_t left, float largest) {
  return power_of_two(
      hn::Mul(hn::Sub(load_or_lowest(values, left), splat(largest)), splat(std::numbers::log2e_v<float>)));
}

HWY_INLINE float dot_product(const float* a, const float* b, int64_t size) {
  Vector sum = splat(0);
  for_each_vector(
      size, [&](int64_t at, auto left) HWY_ATTR { sum = hn::MulAdd(load(a + at, left), load(b + at, left), sum); });
  return hn::ReduceSum(kFloats, sum);
}

void softmax_in_place(float* scores, int64_t size) {
  const float largest = largest_of(scores, size);
  Vector sum = splat(0);
  for_each_vector(size, [&](int64_t at, auto left) HWY_ATTR {
    const Vector weights = exponentials(scores + at, left, largest);
    sum = hn::Add(sum, weights);
    store(weights, scores + at, left);
  });
  const float share = 1 / hn::ReduceSum(kFloats, sum);
  for (int64_t i = 0; i < size; ++i) scores[i] *= share;
}

/// Among equals, the earlier word stays ahead.
void offer_word(float logit, int64_t id, Ranking& ranking) {
  int64_t place = ranking.count - 1;
  if (!(logit > ranking.logits[place])) return;
  for (; place > 0 && logit > ranking.logits[place - 1]; --place) {
    ranking.logits[place] = ranking.logits[place - 1];
    ranking.ids[place] = ranking.ids[place - 1];
  }
  ranking.logits[place] = logit;
  ranking.ids[place] = id;
}

}  // namespace

void attend_to_past(const PastRow& row, float* out) {
  const int64_t width = row.heads * row.head_width;
  const float scale = 1 / std::sqrt(static_cast<float>(row.head_width));
  thread_local std::vector<float> buffer;
  buffer.resize(row.heads * row.tokens);
  float* const weights = buffer.data();  // [heads, tokens]
  for (int64_t token = 0; token < row.tokens; ++token) {
    for (int64_t head = 0, at = 0; head < row.heads; ++head, at += row.head_width)
      weights[head * row.tokens + token] = scale * dot_product(row.query + at, row.past[token] + at, row.head_width);
  }
  for (int64_t head = 0; head < row.heads; ++head) softmax_in_place(weights + head * row.tokens, row.tokens);
  std::fill_n(out, width, 0);
  for (int64_t token = 0; token < row.tokens; ++token) {
    for (int64_t head = 0; head < row.heads; ++head) {
      const Vector weight = splat(weights[head * row.tokens + token]);
      const float* value = row.past[token] + width + head * row.head_width;
      float* sum = out + head * row.head_width;
      for_each_vector(row.head_width, [&](int64_t at, auto left) HWY_ATTR {
        store(hn::MulAdd(weight, load(value + at, left), load(sum + at, left)), sum + at, left);
      });
    }
  }
}

void rank_words(const float* logits, const float* barred, int64_t first_id, int64_t size, Ranking& ranking) {
  const float most = largest_of(logits, size);
  const float raised = std::max(ranking.largest, most);
  Vector sum = splat(0);
  for_each_vector(size,
                  [&](int64_t at, auto left) HWY_ATTR { sum = hn::Add(sum, exponentials(logits + at, left, raised)); });
  ranking.mass = ranking.mass * std::exp(ranking.largest - raised) + hn::ReduceSum(kFloats, sum);
  ranking.largest = raised;
  for (int64_t at = 0; at < size && most > ranking.logits[ranking.count - 1]; at += kLanes) {
    const Vector least = splat(ranking.logits[ranking.count - 1]);
    if (hn::AllFalse(kFloats, hn::Gt(load_or_lowest(logits + at, size - at), least))) continue;
    for (int64_t i = at; i < std::min(size, at + kLanes); ++i) offer_word(logits[i] + barred[i], first_id + i, ranking);
  }
}

}  // namespace cognate::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cognate::kernels::cpu {

HWY_EXPORT(attend_to_past);
HWY_EXPORT(rank_words);

void attend_to_past(const PastRow& row, float* out) { HWY_DYNAMIC_DISPATCH(attend_to_past)(row, out); }

void rank_words(const float* logits, const float* barred, int64_t first_id, int64_t size, Ranking& ranking) {
  HWY_DYNAMIC_DISPATCH(rank_words)(logits, barred, first_id, size, ranking);
}

}  // namespace cognate::kernels::cpu
#endif
