#include "clones/texts.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <unordered_map>

#include "base/hash.h"
#include "base/text.h"
#include "data/discover/languages.h"
#include "data/readers/file_reader.h"
#include "infer/finite.h"
#include "kernels/tasks.h"

namespace cognate::clones {

std::vector<Text> group_by_text(std::span<const infer::Place> functions) {
  std::vector<Text> texts;
  std::unordered_map<uint64_t, size_t> numbers;
  for (const infer::Place& place : functions) {
    const auto [entry, is_new] = numbers.try_emplace(place.function->hash, texts.size());
    (is_new ? texts.emplace_back() : texts[entry->second]).places.push_back(place);
  }
  return texts;
}

bool are_nested(const Text& one, const Text& other) {
  const auto holds = [](const infer::Place& outer, uint64_t inner) {
    const std::span<const infer::IndexedFunction> all = outer.file->functions;
    const auto after = all.subspan(outer.function - all.data() + 1);
    const auto inside = after.first(std::clamp<int64_t>(outer.function->inner, 0, std::ssize(after)));
    return std::ranges::count(inside, inner, &infer::IndexedFunction::hash) > 0;
  };
  return holds(one.places.front(), other.hash()) || holds(other.places.front(), one.hash());
}

namespace {

float dot(const float* one, const float* other, int64_t width) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int64_t i = 0; i < width; ++i) sum += one[i] * other[i];
  return sum;
}

}  // namespace

void write_mean_vector(std::string_view chunks, const infer::RowFormat& format, float* to) {
  constexpr float kShortest = 1e-12F;
  std::fill_n(to, format.width, 0.0F);
  for (size_t start = 0; start < chunks.size(); start += format.bytes()) format.add(&chunks[start], to);
  const float length = std::sqrt(dot(to, to, format.width));
  if (!std::isfinite(length)) throw infer::NotFinite();  // an index may hold such vectors
  const float factor = 1 / std::max(length, kShortest);
  for (float& number : std::span(to, format.width)) number *= factor;
}

float cosine(std::string_view chunks, std::string_view other_chunks, const infer::RowFormat& format) {
  std::vector<float> means(2 * format.width);
  write_mean_vector(chunks, format, means.data());
  write_mean_vector(other_chunks, format, &means[format.width]);
  return std::clamp(dot(means.data(), &means[format.width], format.width), -1.0F, 1.0F);
}

void read_code(std::span<const Wanted> wanted, const std::function<void(size_t, const data::Record&)>& take) {
  using Numbers = std::unordered_multimap<uint64_t, size_t>;
  std::map<std::string_view, Numbers> by_file;
  for (size_t i = 0; i < wanted.size(); ++i) by_file[wanted[i].file].emplace(wanted[i].hash, i);
  std::vector<std::pair<std::string, Numbers>> files(by_file.begin(), by_file.end());
  kernels::for_each_task(std::ssize(files), [&](int64_t i) {
    auto& [path, numbers] = files[i];
    const auto reader = data::open_source_file({path, 0, data::source_kind(path)}, {});
    while (const auto item = reader->next()) {
      const auto* record = std::get_if<data::Record>(&*item);
      if (record == nullptr) continue;
      const uint64_t hash = hash_bytes(record->text("code"));
      while (const auto entry = numbers.extract(hash)) take(entry.mapped(), *record);
    }
    if (!numbers.empty()) throw std::runtime_error(printable(path) + " changed while it was read; try again");
  });
}

}  // namespace cognate::clones
