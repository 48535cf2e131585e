#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace cognate::clones {

/// A line of each side, by its number. One of them may be missing.
struct AlignedRow {
  std::optional<size_t> left;
  std::optional<size_t> right;
};

/// Has every line once and in order, with those that are alike but for their variables side by side.
std::vector<AlignedRow> align_lines(std::span<const std::string_view> left, std::span<const std::string_view> right);

}  // namespace cognate::clones
