#pragma once

// What a copy keeps of a function, whatever its variables are called and however it is laid out.

#include "clones/memo.h"
#include "clones/texts.h"

namespace cognate::clones {

/// Sorted hashes of a function's features: each run of three tokens, and three times each literal, member and called
/// name. A feature that repeats has another hash each time.
using Shape = std::span<const uint32_t>;

/// `name` is the function's own, which counts as a variable.
std::vector<uint32_t> make_shape(std::string_view code, std::string_view name, std::string_view language);

/// They last as long as `memo`.
std::vector<Shape> find_shapes(std::span<const Text> texts, Memo& memo);

/// The share of their features that two functions have in common. Short functions are often alike by chance, so each
/// counts as having some more features that it shares with none.
float overlap(Shape one, Shape other);

/// The dot product of two sketches is their overlap, give or take 0.06.
constexpr int64_t kSketchWidth = 256;
void write_sketch(Shape shape, float* to);

/// A MinHash in hexadecimal, with a byte for each part. Two have as many equal parts as their shapes are alike.
/// Baselines store it.
constexpr size_t kSignatureParts = 16;
std::string make_signature(Shape shape);
size_t count_equal_parts(std::string_view signature, std::string_view other);

}  // namespace cognate::clones
