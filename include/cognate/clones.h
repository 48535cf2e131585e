#pragma once

#include <optional>

#include "cognate/search.h"

namespace cognate {

struct CloneOptions : IndexOptions {
  /// The least cosine of a pair. With none, it is the baseline's, or is calibrated on the sources.
  std::optional<double> threshold;
  /// The least share of their tokens that a pair has in common. With a `threshold` it is 0 unless it is given.
  std::optional<double> overlap;
  /// The file of the groups that are known, which are then left out. It is written if it does not exist.
  std::string baseline;
  bool update_baseline = false;
  std::string sarif;  // files to write
  std::string html;
  /// Gives each set of exact copies, and each pair, as a group of its own with no links.
  bool pairs = false;
};

/// Functions that are copies or near-copies of each other.
struct CloneGroup {
  struct Member : Location {
    uint64_t text_hash = 0;
    std::optional<bool> is_new;  // to the baseline, if there is one
  };

  /// Two members that are alike, by their places in `functions`.
  struct Link {
    size_t one = 0;
    size_t other = 0;
    double score = 1;               // a cosine
    std::optional<double> overlap;  // if one was required; 1 for exact copies
  };

  double score = 1;  // of the weakest link
  std::vector<Member> functions;
  std::vector<Link> links;  // the strongest that join all members
};

struct Clones {
  std::vector<CloneGroup> groups;  // the best first
  double threshold = 0;
  double overlap = 0;
  std::string meaning;  // where those two come from, in words
  int64_t known = 0;    // the groups that the baseline left out
};

/// What `cognate clones` does. `sources` are folders or files.
Clones find_clones(const ModelSource& model, const std::vector<std::string>& sources, const CloneOptions& options = {});

}  // namespace cognate
