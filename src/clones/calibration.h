#pragma once

#include "clones/shape.h"
#include "infer/chunk_embedder.h"

namespace cognate::clones {

struct Calibration {
  double threshold;
  std::string meaning;  // a sentence on how many copies and unrelated pairs reach it
};

/// Finds a cosine that nearly all transformed copies of some texts reach, and as few unrelated pairs as may be. A pair
/// is unrelated if it has less than `least_overlap`. `memo` keeps the copies' cosines, which are the costly part.
Calibration calibrate(std::span<const Text> texts, std::span<const Shape> shapes, const infer::ChunkEmbedder& embedder,
                      double least_overlap, Memo& memo);

}  // namespace cognate::clones
