#include "clones/calibration.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "augment/augmenter.h"
#include "base/process/console.h"
#include "base/text.h"

namespace cognate::clones {
namespace {

constexpr size_t kCopies = 256;
constexpr size_t kMostCopiesOfOne = 16;
constexpr double kMissedCopies = 0.01;
constexpr double kPassingUnrelated = 0.01;

/// Those with the lowest hashes, so that a change to the sources seldom changes them. Short ones only if all are.
std::vector<size_t> choose_sample(std::span<const Text> texts, std::span<const Shape> shapes) {
  constexpr size_t kLeastFeatures = 30;
  std::vector<size_t> sample(texts.size());
  std::iota(sample.begin(), sample.end(), 0);
  const auto is_short = [&](size_t text) { return shapes[text].size() < kLeastFeatures; };
  if (!std::ranges::all_of(sample, is_short)) std::erase_if(sample, is_short);
  std::ranges::sort(sample, {}, [&](size_t text) { return texts[text].hash(); });
  sample.resize(std::min(sample.size(), kCopies));
  return sample;
}

/// A copy of one text, with names that another lends.
struct Copy {
  uint64_t key() const { return Random(original->hash()).with(lender->hash()).with(number).next(); }

  const Text* original;
  const Text* lender;
  size_t number;
};

std::vector<Copy> plan_copies(std::span<const Text> texts, std::span<const size_t> sample) {
  std::vector<Copy> copies;
  for (size_t i = 0; i < sample.size(); ++i) {
    for (size_t number = 0; number < std::min(kCopies / sample.size(), kMostCopiesOfOne); ++number)
      copies.push_back({&texts[sample[i]], &texts[sample[(i + 1) % sample.size()]], number});
  }
  return copies;
}

std::string transform(const data::Record& original, const data::Record& lender, uint64_t seed) {
  augment::AugmentOptions options;
  for (const char* always : {"hide_name", "hide_parameters", "mangle_identifiers"}) options.probability_of(always) = 1;
  options.probability_of("subsample_lines") = 0.5;
  augment::NamePool names;
  names.add(lender.text("code"), lender.text("language"));
  Tally tally;
  const augment::Augmenter augmenter(original.text("code"), original.text("language"), options);
  return augmenter.with_variants(1, Random(seed), names.names(), tally).back();
}

/// Keeps each one's cosine and overlap with its original.
void score_copies(std::span<const Copy> copies, const infer::ChunkEmbedder& embedder, Memo& memo) {
  show_status(fmt::format("calibrating on {} transformed copies", copies.size()));
  std::vector<Wanted> wanted;
  for (const Copy& copy : copies) {
    for (const Text* text : {copy.original, copy.lender})
      wanted.push_back({text->places.front().file->path, text->hash()});
  }
  std::vector<data::Record> code(wanted.size());
  read_code(wanted, [&](size_t number, const data::Record& function) { code[number] = function; });
  std::vector<std::string> programs;
  programs.reserve(copies.size());
  std::vector<std::string> languages;
  for (size_t i = 0; i < copies.size(); ++i) {
    programs.push_back(transform(code[2 * i], code[2 * i + 1], copies[i].key()));
    languages.emplace_back(code[2 * i].text("language"));
  }
  const infer::ChunkEmbedder::Vectors vectors = embedder.embed_code(programs, languages);
  const infer::RowFormat format = embedder.row_format();
  for (size_t i = 0; i < copies.size(); ++i) {
    const data::Record& original = code[2 * i];
    const auto shape_of = [&](std::string_view text) {
      return make_shape(text, original.text("name"), original.text("language"));
    };
    const std::array scores{cosine(copies[i].original->function().vectors, format.encode(vectors.of_text[i]), format),
                            overlap(shape_of(original.text("code")), shape_of(programs[i]))};
    memo.put<float>(copies[i].key(), scores);
  }
  show_status("");
}

/// Of those that keep `least_overlap`, since no threshold would find the others; or if none does, of all.
std::vector<float> cosines_of_copies(std::span<const Copy> copies, const infer::ChunkEmbedder& embedder,
                                     double least_overlap, Memo& memo) {
  std::vector<Copy> unknown;
  std::ranges::copy_if(copies, std::back_inserter(unknown),
                       [&](const Copy& one) { return !memo.find<float>(one.key()); });
  if (!unknown.empty()) score_copies(unknown, embedder, memo);
  memo.save();
  std::vector<float> all;
  std::vector<float> overlapping;
  for (const Copy& copy : copies) {
    const auto scores = memo.find<float>(copy.key());
    if (!scores || scores->size() != 2) continue;
    all.push_back(scores->front());
    if (scores->back() >= least_overlap) overlapping.push_back(scores->front());
  }
  return overlapping.empty() ? all : overlapping;
}

std::vector<float> cosines_of_unrelated(std::span<const Text> texts, std::span<const Shape> shapes,
                                        std::span<const size_t> sample, const infer::RowFormat& format,
                                        double least_overlap) {
  std::vector<float> cosines;
  for (size_t i = 0; i < sample.size(); ++i) {
    for (const size_t other : sample.first(i)) {
      const size_t one = sample[i];
      if (overlap(shapes[one], shapes[other]) >= least_overlap || are_nested(texts[one], texts[other])) continue;
      cosines.push_back(cosine(texts[one].function().vectors, texts[other].function().vectors, format));
    }
  }
  return cosines;
}

double quantile(std::vector<float> values, double share) {
  const auto place = values.begin() + static_cast<int64_t>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, place);
  return *place;
}

double percent_reaching(std::span<const float> cosines, double threshold) {
  const auto count = std::ranges::count_if(cosines, [&](float cosine) { return cosine >= threshold; });
  return 100 * static_cast<double>(count) / static_cast<double>(cosines.size());
}

}  // namespace

Calibration calibrate(std::span<const Text> texts, std::span<const Shape> shapes, const infer::ChunkEmbedder& embedder,
                      double least_overlap, Memo& memo) {
  constexpr double kSteps = 1000;  // so that the threshold is what is printed
  const std::vector<size_t> sample = choose_sample(texts, shapes);
  const std::vector<float> copies = cosines_of_copies(plan_copies(texts, sample), embedder, least_overlap, memo);
  const std::vector<float> unrelated =
      cosines_of_unrelated(texts, shapes, sample, embedder.row_format(), least_overlap);
  double threshold = quantile(copies, kMissedCopies);
  // Where the two leave a gap, it is for copies that people make: those are further off than what a model trained on.
  if (!unrelated.empty()) threshold = std::min(threshold, quantile(unrelated, 1 - kPassingUnrelated));
  threshold = std::floor(threshold * kSteps) / kSteps;
  return {threshold,
          fmt::format("{:.1f}% of {} transformed copies of these functions reach it, and {}",
                      percent_reaching(copies, threshold), copies.size(),
                      unrelated.empty() ? "there is no unrelated pair"
                                        : fmt::format("{:.1f}% of {}", percent_reaching(unrelated, threshold),
                                                      counted(std::ssize(unrelated), "unrelated pair")))};
}

}  // namespace cognate::clones
