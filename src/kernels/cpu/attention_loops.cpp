// Attention for one head, a tile of queries and a run of keys at a time. Only their scores exist at once, in cache; the
// backward pass recomputes them, and the dropout mask too. Scores are laid out [key, query], so that each lane has its
// own softmax, and they are in units of log2.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "kernels/cpu/targets.h"

#define HWY_TARGET_INCLUDE "kernels/cpu/attention_loops.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/foreach_target.h>

#include "kernels/cpu/block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cognate::kernels::cpu::HWY_NAMESPACE {
namespace {

constexpr int64_t kColumns = 2 * kLanes;
constexpr int64_t kForwardKeys = 96;
static_assert(kForwardKeys >= kColumns, "each query of a tile must see a key of its first run");
/// The keys' gradients are summed over a tile, so the backward pass has wider ones.
constexpr int64_t kBackwardQueries = 64;
constexpr int64_t kBackwardKeys = 48;

/// c = start + a b. Left-over rows go as two blocks of four or five, since one of two or one cannot fill the pipeline.
HWY_INLINE void multiply_small(Strided a, Strided b, Strided start, Matrix c, int64_t rows, int64_t columns,
                               int64_t depth) {
  for (int64_t column = 0; column < columns; column += kColumns) {
    for (int64_t row = 0, count = 0; row < rows; row += count) {
      count = rows - row == 7 || rows - row == 8 ? 4 : std::min(kProductRows, rows - row);
      multiply_block<2>(a.from(row), b.from(0, column), start.from(row, column), c.from(row, column), count,
                        columns - column, depth);
    }
  }
}

/// Matrices whose rows have room for whole blocks. The memory belongs to the thread, and the next Workspace reuses it.
class Workspace {
 public:
  Matrix take(int64_t rows, int64_t columns) {
    thread_local std::vector<hwy::AlignedVector<float>> buffers;
    if (taken_ == buffers.size()) buffers.emplace_back();
    const int64_t stride = round_up(columns, kColumns);
    auto& buffer = buffers[taken_++];
    buffer.resize(std::max<size_t>(buffer.size(), rows * stride));
    if (stride > columns) std::fill_n(buffer.data(), rows * stride, 0);
    return {buffer.data(), stride};
  }

  Matrix copy_of(Matrix source, int64_t rows, int64_t columns) {
    const Matrix target = take(rows, columns);
    copy(source, target, rows, columns);
    return target;
  }

 private:
  size_t taken_ = 0;
};

/// Some queries of a head, side by side.
template <int64_t Size>
struct Tile {
  Tile(const Head& whole, int64_t start) : head(whole), first(start), count(std::min(Size, whole.queries - start)) {
    for (int64_t i = 0; i < count; ++i) seeds[i] = head.mask.row_seed(first + i);
  }

  /// The query sees the keys from `first_seen` to before `end_of_seen`.
  int64_t first_seen(int64_t query) const {
    return head.window > 0 ? std::max<int64_t>(0, first + query - head.window) : 0;
  }
  int64_t end_of_seen(int64_t query) const {
    if (head.window > 0) return std::min(head.keys, first + query + head.window + 1);
    return head.causal ? first + query + 1 + head.keys - head.queries : head.keys;
  }

  /// Fills `to` [width, Size] with the tile's rows of `from`, and zeros.
  void turn(Matrix from, Matrix to, float factor) const {
    if (count < Size) std::fill_n(to.data, head.width * Size, 0);
    transpose(from.from(first), to, count, head.width, factor);
  }

  void hide_unseen(Matrix scores, int64_t first_key, int64_t keys) const {
    if (first_seen(count - 1) <= first_key && end_of_seen(0) >= first_key + keys) return;
    for (int64_t query = 0; query < count; ++query) {
      for (int64_t key = 0; key < std::min(keys, first_seen(query) - first_key); ++key)
        *scores.from(key, query).data = -INFINITY;
      for (int64_t key = std::max<int64_t>(0, end_of_seen(query) - first_key); key < keys; ++key)
        *scores.from(key, query).data = -INFINITY;
    }
  }

  const Head& head;
  int64_t first;
  int64_t count;
  uint32_t seeds[Size] = {};
};

/// The dropout factors of some queries for one key after another.
class Keeper {
 public:
  Keeper(const Mask& mask, const uint32_t* seeds, int64_t first_key)
      : mask_(mask),
        place_(hn::Add(hn::LoadU(kWords, seeds), hn::Set(kWords, static_cast<uint32_t>(first_key) * Mask::kStride))) {}

  HWY_INLINE Vector next() {
    const Vector factors = keep_factors(mask_, place_);
    place_ = hn::Add(place_, hn::Set(kWords, Mask::kStride));
    return factors;
  }

 private:
  Mask mask_;
  hn::Vec<Words> place_;
};

/// The softmax of one vector of queries, which is rescaled as its maximum rises.
struct RunningSoftmax {
  /// Turns scores [keys, kColumns] into weights, and rescales `out` [width, kColumns] to match.
  template <bool Drops>
  HWY_INLINE void take(float* scores, int64_t keys, Keeper keeper, float* out, int64_t width) {
    Vector most[4] = {largest, largest, largest, largest};
    int64_t key = 0;
    for (; key + 4 <= keys; key += 4) {
      HWY_UNROLL(4)
      for (int64_t i = 0; i < 4; ++i) most[i] = hn::Max(most[i], load(scores + (key + i) * kColumns));
    }
    for (; key < keys; ++key) most[0] = hn::Max(most[0], load(scores + key * kColumns));
    const Vector raised = hn::Max(hn::Max(most[0], most[1]), hn::Max(most[2], most[3]));
    const Vector decay = power_of_two(hn::Sub(largest, raised));
    for (int64_t i = 0; i < width; ++i) store(hn::Mul(load(out + i * kColumns), decay), out + i * kColumns);
    Vector added = splat(0);
    HWY_UNROLL(4)
    for (key = 0; key < keys; ++key) {
      const Vector weight = power_of_two(hn::Sub(load(scores + key * kColumns), raised));
      added = hn::Add(added, weight);
      store(Drops ? hn::Mul(weight, keeper.next()) : weight, scores + key * kColumns);
    }
    sum = hn::MulAdd(sum, decay, added);
    largest = raised;
  }

  Vector largest;
  Vector sum;
};

/// Turns scores into weights after dropout, and the gradients of those into the scores'. Both are [keys, tile].
template <bool Drops>
HWY_INLINE void softmax_backward(float* scores, float* grads, int64_t keys, Keeper keeper, Vector log_sum,
                                 Vector mean) {
  HWY_UNROLL(2)
  for (int64_t at = 0; at < keys * kBackwardQueries; at += kBackwardQueries) {
    const Vector weight = power_of_two(hn::Sub(load(scores + at), log_sum));
    const Vector kept = Drops ? keeper.next() : splat(1);
    store(hn::Mul(weight, kept), scores + at);
    store(hn::Mul(weight, hn::MulSub(load(grads + at), kept, mean)), grads + at);
  }
}

float query_scale(const Head& head) { return 1 / std::sqrt(static_cast<float>(head.width)); }

}  // namespace

void attend(const Head& head) {
  if (head.queries == 0) return;
  const int64_t width = head.width;
  Workspace space;
  const Matrix k = space.copy_of(head.k, head.keys, width);
  const Matrix v = space.copy_of(head.v, head.keys, width);
  const Matrix q_t{space.take(width, kColumns).data, kColumns};
  const Matrix out_t{space.take(width, kColumns).data, kColumns};
  const Matrix scores{space.take(kForwardKeys, kColumns).data, kColumns};
  for (int64_t first = 0; first < head.queries; first += kColumns) {
    const Tile<kColumns> tile(head, first);
    tile.turn(head.q, q_t, query_scale(head) * std::numbers::log2e_v<float>);
    const RunningSoftmax empty{splat(-INFINITY), splat(0)};
    RunningSoftmax halves[2] = {empty, empty};
    const int64_t start = tile.first_seen(0);
    const int64_t end = tile.end_of_seen(tile.count - 1);
    for (int64_t key = start; key < end; key += kForwardKeys) {
      const int64_t keys = std::min(kForwardKeys, end - key);
      multiply_small(k.from(key), q_t, {}, scores, keys, kColumns, width);
      tile.hide_unseen(scores, key, keys);
      for (int64_t lane = 0; lane < kColumns; lane += kLanes) {
        const Keeper keeper(head.mask, tile.seeds + lane, key);
        const int64_t filled = key == start ? 0 : width;
        if (head.mask.threshold == 0) {
          halves[lane / kLanes].take<false>(scores.data + lane, keys, keeper, out_t.data + lane, filled);
        } else {
          halves[lane / kLanes].take<true>(scores.data + lane, keys, keeper, out_t.data + lane, filled);
        }
      }
      multiply_small(Strided(v.from(key)).transposed(), scores, key == start ? Strided{} : out_t, out_t, width,
                     kColumns, keys);
    }
    for (int64_t lane = 0; lane < tile.count; lane += kLanes) {
      const auto& [largest, sum] = halves[lane / kLanes];
      const Vector share = hn::Div(splat(1), sum);
      for (int64_t i = 0; i < width; ++i)
        store(hn::Mul(load(out_t.from(i, lane).data), share), out_t.from(i, lane).data);
      store(hn::Add(largest, hn::Log2(kFloats, sum)), head.log_sums + first + lane, tile.count - lane);
    }
    transpose(out_t, head.out.from(first), width, tile.count);
  }
}

void attend_backward(const Head& head, const HeadGradients& gradients) {
  constexpr int64_t kTile = kBackwardQueries;
  const int64_t width = head.width;
  Workspace space;
  const Matrix k = space.copy_of(head.k, head.keys, width);
  const Matrix v = space.copy_of(head.v, head.keys, width);
  const Matrix q_t{space.take(width, kTile).data, kTile};
  const Matrix grad_q_t{space.take(width, kTile).data, kTile};
  const Matrix weights{space.take(kBackwardKeys, kTile).data, kTile};
  const Matrix grad_scores{space.take(kBackwardKeys, kTile).data, kTile};
  const Matrix grad_out_t{space.take(width, kTile).data, kTile};
  const Matrix q = space.take(kTile, width);
  const Matrix grad_out = space.take(kTile, width);
  const Matrix grad_k = space.take(head.keys, width);
  const Matrix grad_v = space.take(head.keys, width);
  for (const Matrix sums : {grad_k, grad_v}) std::fill_n(sums.data, head.keys * sums.stride, 0);
  if (gradients.adds_to_keys) {
    copy(gradients.k, grad_k, head.keys, width);
    copy(gradients.v, grad_v, head.keys, width);
  }
  for (int64_t first = 0; first < head.queries; first += kTile) {
    const Tile<kTile> tile(head, first);
    const int64_t columns = round_up(tile.count, kColumns);
    tile.turn(head.q, q_t, query_scale(head) * std::numbers::log2e_v<float>);
    tile.turn(gradients.out, grad_out_t, 1);
    copy(head.q.from(first), q, tile.count, width, query_scale(head));
    copy(gradients.out.from(first), grad_out, tile.count, width);
    // The weighted mean of the weights' gradients equals the output times its gradient.
    float means[kTile] = {};
    for (int64_t query = 0; query < tile.count; ++query) {
      Vector sum = splat(0);
      for (int64_t i = 0; i < width; i += kLanes) {
        sum =
            hn::MulAdd(load(head.out.from(first + query, i).data, width - i), load(grad_out.from(query, i).data), sum);
      }
      means[query] = hn::ReduceSum(kFloats, sum);
    }
    const int64_t start = tile.first_seen(0);
    const int64_t end = tile.end_of_seen(tile.count - 1);
    for (int64_t key = start; key < end; key += kBackwardKeys) {
      const int64_t keys = std::min(kBackwardKeys, end - key);
      multiply_small(k.from(key), q_t, {}, weights, keys, columns, width);
      multiply_small(v.from(key), grad_out_t, {}, grad_scores, keys, columns, width);
      tile.hide_unseen(weights, key, keys);
      for (int64_t lane = 0; lane < tile.count; lane += kLanes) {
        const Keeper keeper(head.mask, tile.seeds + lane, key);
        const Vector log_sum = load(head.log_sums + first + lane, tile.count - lane);
        if (head.mask.threshold == 0) {
          softmax_backward<false>(weights.data + lane, grad_scores.data + lane, keys, keeper, log_sum,
                                  load(means + lane));
        } else {
          softmax_backward<true>(weights.data + lane, grad_scores.data + lane, keys, keeper, log_sum,
                                 load(means + lane));
        }
      }
      multiply_small(weights, grad_out, grad_v.from(key), grad_v.from(key), keys, grad_v.stride, tile.count);
      multiply_small(grad_scores, q, grad_k.from(key), grad_k.from(key), keys, grad_k.stride, tile.count);
      multiply_small(Strided(k.from(key)).transposed(), grad_scores, key == start ? Strided{} : grad_q_t, grad_q_t,
                     width, columns, keys);
    }
    transpose(grad_q_t, gradients.q.from(first), width, tile.count, query_scale(head));
  }
  copy(grad_k, gradients.k, head.keys, width);
  copy(grad_v, gradients.v, head.keys, width);
}

}  // namespace cognate::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cognate::kernels::cpu {

HWY_EXPORT(attend);
HWY_EXPORT(attend_backward);

void attend(const Head& head) { HWY_DYNAMIC_DISPATCH(attend)(head); }

void attend_backward(const Head& head, const HeadGradients& gradients) {
  HWY_DYNAMIC_DISPATCH(attend_backward)(head, gradients);
}

}  // namespace cognate::kernels::cpu
#endif
