#include <ATen/Parallel.h>
#include <sys/stat.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "infer/finite.h"
#include "infer/matches.h"

namespace cognate::infer {
namespace {

float score_chunks(std::span<const float> query, std::string_view function, const RowFormat& format) {
  float sum = 0;
  for (size_t q = 0; q < query.size(); q += format.width) {
    float best = -1;
    for (size_t f = 0; f < function.size(); f += format.bytes()) {
      const float cosine = format.dot(&function[f], &query[q]);
      if (std::isnan(cosine)) throw NotFinite();  // an index may hold such vectors
      best = std::max(best, cosine);
    }
    sum += std::min(best, 1.0F);
  }
  return sum * static_cast<float>(format.width) / static_cast<float>(query.size());
}

}  // namespace

Location location_of(const Place& place) {
  const IndexedFunction& function = *place.function;
  return {place.file->path, function.line, function.last_line, function.name, function.qualified_name};
}

std::vector<Place> list_functions(std::span<const Index> indexes, int64_t min_lines) {
  std::vector<Place> places;
  std::set<std::pair<dev_t, ino_t>> seen;
  for (const Index& index : indexes) {
    for (const IndexedFile& file : index.files) {
      struct stat status{};
      if (::stat(file.path.c_str(), &status) == 0 && !seen.emplace(status.st_dev, status.st_ino).second) continue;
      for (const IndexedFunction& function : file.functions) {
        if (function.last_line - function.line + 1 >= min_lines) places.push_back({&file, &function});
      }
    }
  }
  return places;
}

std::vector<Match> search(std::span<const Place> functions, std::span<const float> query, const RowFormat& format,
                          size_t top) {
  std::vector<float> scores(functions.size());
  at::parallel_for(0, std::ssize(functions), 1024, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) scores[i] = score_chunks(query, functions[i].function->vectors, format);
  });
  std::vector<size_t> order(functions.size());
  std::iota(order.begin(), order.end(), 0);
  const auto best = std::span(order).first(std::min(top, order.size()));
  std::ranges::partial_sort(order, order.begin() + std::ssize(best), {},
                            [&](size_t i) { return std::pair(-scores[i], i); });
  std::vector<Match> matches;
  for (const size_t i : best) matches.push_back({scores[i], functions[i]});
  return matches;
}

}  // namespace cognate::infer
