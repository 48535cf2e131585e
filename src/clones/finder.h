#pragma once

#include "clones/baseline.h"
#include "clones/calibration.h"
#include "clones/groups.h"

namespace cognate::clones {

constexpr double kUsualOverlap = 0.56;

/// Compares the functions of some sources, and keeps what would be slow to work out again.
class Finder {
 public:
  /// Its files start with `stem`, and those that depend on the model with `model_stem`. The rest must outlive it.
  Finder(std::span<const infer::Place> functions, const infer::ChunkEmbedder& embedder, uint64_t fingerprint,
         fs::path stem, fs::path model_stem);

  Calibration calibrate();

  /// A pair must reach both. With an overlap of 0 a function's partners are the nearest by cosine, and otherwise those
  /// that share the most with it, which a weak model would miss.
  std::vector<CloneGroup> find(double threshold, double least_overlap, bool as_pairs);

  /// Of the texts that `groups` have.
  Signatures sign(std::span<const CloneGroup> groups);

 private:
  std::span<const Shape> shapes();
  std::vector<Pair> pairs_by_cosine();
  std::vector<Pair> pairs_by_overlap(double least_overlap);

  std::vector<Text> texts_;
  const infer::ChunkEmbedder& embedder_;
  uint64_t fingerprint_;
  fs::path stem_;
  fs::path model_stem_;
  std::optional<Memo> shapes_memo_;
  std::vector<Shape> shapes_;
};

}  // namespace cognate::clones
