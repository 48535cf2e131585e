// How the two sides of a product are rounded to int8.
//
// A row is cut into blocks. A token has one step for each block, and a row of weights has one for them all. Each number
// becomes a whole multiple of its step, which is the smallest that keeps these limits:
//
// - No multiple is beyond kLargest.
// - Two neighbouring weights add up to no more than kLargest. Without VNNI, the processor saturates their two terms.
// - Each half of a block has a norm within its side's limit, where the halves take pairs of numbers in turn. The sum
//   over a half then fits 16 bits, in which a processor without VNNI adds much faster.
//
// So no sum ever overflows, and the sums are exact on every instruction set.
#pragma once

#include <cstdint>

namespace cognate::kernels::int8 {

constexpr int64_t kBlock = 64;
constexpr float kLargest = 127;
constexpr float kTokenNorm = 187;
constexpr float kWeightNorm = 169;
constexpr float kGrowthByRounding = 3;  // at most 0.5 * sqrt(kBlock / 2)
static_assert((kTokenNorm + kGrowthByRounding) * (kWeightNorm + kGrowthByRounding) <= INT16_MAX);

}  // namespace cognate::kernels::int8
