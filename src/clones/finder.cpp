#include "clones/finder.h"

#include <ATen/Parallel.h>

namespace cognate::clones {
namespace {

/// It must change with the features of a shape, and with its sketch.
constexpr uint64_t kShapeRules = 2;

fs::path ending_in(fs::path stem, const char* ending) { return stem += ending; }

}  // namespace

Finder::Finder(std::span<const infer::Place> functions, const infer::ChunkEmbedder& embedder, uint64_t fingerprint,
               fs::path stem, fs::path model_stem)
    : texts_(group_by_text(functions)),
      embedder_(embedder),
      fingerprint_(fingerprint),
      stem_(std::move(stem)),
      model_stem_(std::move(model_stem)) {}

Calibration Finder::calibrate() {
  Memo memo(ending_in(model_stem_, ".copies"), fingerprint_ + kShapeRules);
  return clones::calibrate(texts_, shapes(), embedder_, kUsualOverlap, memo);
}

std::vector<CloneGroup> Finder::find(double threshold, double least_overlap, bool as_pairs) {
  std::vector<Pair> pairs = least_overlap > 0 ? pairs_by_overlap(least_overlap) : pairs_by_cosine();
  std::erase_if(pairs, [&](const Pair& pair) { return pair.score < static_cast<float>(threshold); });
  return as_pairs ? list_pairs(texts_, pairs) : make_groups(texts_, std::move(pairs), least_overlap > 0);
}

Signatures Finder::sign(std::span<const CloneGroup> groups) {
  Signatures signatures;
  for (const CloneGroup& group : groups) {
    for (const CloneGroup::Member& member : group.functions) signatures[member.text_hash];
  }
  for (size_t text = 0; text < texts_.size(); ++text) {
    const auto wanted = signatures.find(texts_[text].hash());
    if (wanted != signatures.end()) wanted->second = make_signature(shapes()[text]);
  }
  return signatures;
}

std::span<const Shape> Finder::shapes() {
  if (!shapes_memo_) shapes_ = find_shapes(texts_, shapes_memo_.emplace(ending_in(stem_, ".shapes"), kShapeRules));
  return shapes_;
}

std::vector<Pair> Finder::pairs_by_cosine() {
  const infer::RowFormat format = embedder_.row_format();
  Memo memo(ending_in(model_stem_, ".partners"), fingerprint_);
  const auto write = [&](size_t text, float* to) { write_mean_vector(texts_[text].function().vectors, format, to); };
  std::vector<Pair> pairs = find_partners(texts_, {format.width, /*step=*/0x1p-22, write}, memo);
  for (Pair& pair : pairs) pair.score = std::clamp(pair.score, -1.0F, 1.0F);
  return pairs;
}

std::vector<Pair> Finder::pairs_by_overlap(double least_overlap) {
  constexpr int64_t kPairsInTask = 4096;
  const std::span<const Shape> all = shapes();
  const infer::RowFormat format = embedder_.row_format();
  Memo memo(ending_in(stem_, ".partners"), kShapeRules);
  const auto write = [&](size_t text, float* to) { write_sketch(all[text], to); };
  std::vector<Pair> pairs = find_partners(texts_, {kSketchWidth, /*step=*/0x1p-8, write}, memo);
  at::parallel_for(0, std::ssize(pairs), kPairsInTask, [&](int64_t begin, int64_t end) {
    for (Pair& pair : std::span(pairs).subspan(begin, end - begin)) {
      const float shared = overlap(all[pair.one], all[pair.other]);
      if (shared < static_cast<float>(least_overlap)) continue;
      pair.overlap = shared;
      pair.score = cosine(texts_[pair.one].function().vectors, texts_[pair.other].function().vectors, format);
    }
  });
  std::erase_if(pairs, [](const Pair& pair) { return !pair.overlap; });
  return pairs;
}

}  // namespace cognate::clones
