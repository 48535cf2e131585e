#include "data/readers/json_repair.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>

#include "base/text.h"

namespace cognate::data {
namespace {

/// `word` stands outside any string.
std::string repair_number(std::string_view word) {
  const char* end = word.data() + word.size();
  int64_t integer = 0;
  const auto whole = std::from_chars(word.data(), word.data() + word.size(), integer);
  if (whole.ptr == end) return whole.ec == std::errc() ? std::string(word) : '"' + std::string(word) + '"';
  double real = 0;
  const auto any = std::from_chars(word.data(), word.data() + word.size(), real);
  return any.ptr == end && (any.ec != std::errc() || !std::isfinite(real)) ? "null" : std::string(word);
}

size_t length_of_string(std::string_view json) {
  size_t at = 1;
  while (at < json.size() && json[at] != '"') at += json[at] == '\\' ? 2 : 1;
  return std::min(at + 1, json.size());
}

}  // namespace

void replace_lone_surrogates(std::string& json) {
  const auto half_at = [&](size_t at) {
    const std::string escape = at + 6 <= json.size() ? lower_case(json.substr(at, 4)) : "";
    if (!escape.starts_with("\\ud") || escape[3] < '8') return 0;
    return escape[3] < 'c' ? 1 : 2;
  };
  for (size_t at = json.find('\\'); at != std::string::npos; at = json.find('\\', at + 2)) {
    if (half_at(at) == 1 && half_at(at + 6) == 2) {
      at += 6;
    } else if (half_at(at) != 0) {
      json.replace(at, 6, "\\ufffd");
    }
  }
}

std::string repair_json(std::string_view json) {
  std::string repaired;
  while (!json.empty()) {
    const size_t word = std::min(json.find_first_of("\"{}[],: \t\r\n"), json.size());
    const size_t length = word > 0 ? word : json[0] == '"' ? length_of_string(json) : 1;
    repaired += word > 0 ? repair_number(json.substr(0, word)) : json.substr(0, length);
    json.remove_prefix(length);
  }
  replace_lone_surrogates(repaired);
  return repaired;
}

}  // namespace cognate::data
