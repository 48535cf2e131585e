#pragma once

// The distinct texts among some functions, which are what is compared.

#include <functional>

#include "data/store/record.h"
#include "infer/matches.h"

namespace cognate::clones {

/// The functions that have one text.
struct Text {
  const infer::IndexedFunction& function() const { return *places.front().function; }
  uint64_t hash() const { return function().hash; }

  std::vector<infer::Place> places;
};

/// In the order of their first places.
std::vector<Text> group_by_text(std::span<const infer::Place> functions);

/// Whether a copy of one lies inside the first copy of the other.
bool are_nested(const Text& one, const Text& other);

/// Writes the mean of a function's chunks, scaled to a length of 1. One that is not finite throws NotFinite.
void write_mean_vector(std::string_view chunks, const infer::RowFormat& format, float* to);
float cosine(std::string_view chunks, std::string_view other_chunks, const infer::RowFormat& format);

/// A text, and a file that has it.
struct Wanted {
  std::string_view file;
  uint64_t hash;
};

/// An index holds no code, so this reads the files again. It calls `take` on any thread, once for each of `wanted`,
/// with its number. It fails if a text has left its file since it was indexed.
void read_code(std::span<const Wanted> wanted, const std::function<void(size_t, const data::Record&)>& take);

}  // namespace cognate::clones
