#pragma once

#include <unordered_map>

#include "base/files.h"
#include "cognate/clones.h"

namespace cognate::clones {

constexpr std::string_view kBaselineFormat = "cognate-clones-baseline";

using Signatures = std::unordered_map<uint64_t, std::string>;  // by the hashes of texts

/// The groups that a team has accepted, and the settings that found them.
struct Baseline {
  struct Function {
    std::string file;   // from the baseline's folder
    std::string name;   // qualified
    std::string text;   // a hash
    std::string shape;  // a signature

    auto operator<=>(const Function&) const = default;
  };

  static Baseline read(const fs::path& path);
  static Baseline of(const Clones& found, const Signatures& signatures, uint64_t fingerprint, const fs::path& path);
  void write(const fs::path& path) const;

  /// Says of each function whether it is new, and removes the groups in which none is. Gives how many those were.
  ///
  /// A function is known by its text wherever it is, or else by its name and its shape. Each entry stands for one
  /// function, so another copy is new. So is a changed function that now links two groups.
  int64_t remove_known(std::vector<CloneGroup>& found, const Signatures& signatures, const fs::path& path) const;

  std::string model;  // its fingerprint
  double threshold = 0;
  double overlap = 0;
  std::vector<std::vector<Function>> groups;
};

}  // namespace cognate::clones
