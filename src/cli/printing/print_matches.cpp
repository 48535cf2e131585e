#include "cli/printing/print_matches.h"

#include <algorithm>
#include <cmath>

#include "base/json.h"
#include "base/text.h"

namespace cognate::cli {
namespace {

double rounded(float score) { return std::round(score * 1e6) / 1e6; }

Json describe_place(const infer::Place& place) {
  const infer::IndexedFunction& function = *place.function;
  Json entry{
      {"file", place.file->path}, {"line", function.line}, {"last_line", function.last_line}, {"name", function.name}};
  if (!function.qualified_name.empty()) entry["qualified_name"] = function.qualified_name;
  return entry;
}

}  // namespace

void print_json(std::span<const infer::Match> matches) {
  fmt::print("[");
  for (const infer::Match& match : matches) {
    Json entry{{"score", rounded(match.score)}};
    if (match.places.size() == 1) {
      entry.update(describe_place(match.places.front()));
    } else {
      for (const infer::Place& place : match.places) entry["functions"].push_back(describe_place(place));
    }
    fmt::print("{}\n{}", &match == matches.data() ? "" : ",", trimmed(to_text(entry, -1)));
  }
  fmt::print("\n]\n");
}

void print_table(std::span<const infer::Match> matches) {
  constexpr size_t kMostPlaces = 10;
  constexpr size_t kWidestColumn = 70;
  const auto shown = [](const infer::Match& match) {
    return std::span(match.places).first(std::min(+kMostPlaces, match.places.size()));
  };
  const auto where = [](const infer::Place& place) {
    return fmt::format("{}:{}", printable(place.file->path, 4096), place.function->line);
  };
  size_t column = 0;
  for (const infer::Match& match : matches) {
    for (const infer::Place& place : shown(match)) column = std::max(column, where(place).size());
  }
  for (const infer::Match& match : matches) {
    if (match.places.size() > 1 && &match != matches.data()) fmt::print("\n");
    std::string score = fmt::format("{:.3f}", match.score);
    for (const infer::Place& place : shown(match)) {
      const infer::IndexedFunction& function = *place.function;
      const std::string& name = function.qualified_name.empty() ? function.name : function.qualified_name;
      fmt::print("{:>6}  {:{}}  {}({})\n", std::exchange(score, ""), where(place), std::min(column, kWidestColumn),
                 name.empty() ? "" : printable(name, 120) + " ",
                 counted(function.last_line - function.line + 1, "line"));
    }
    if (match.places.size() > kMostPlaces) fmt::print("{:8}and {} more\n", "", match.places.size() - kMostPlaces);
  }
}

}  // namespace cognate::cli
