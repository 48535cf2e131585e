#include "base/text.h"

#include <simdutf.h>
#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>

namespace cognate {
namespace {

std::string decode_utf16(std::string_view bytes, bool big_endian) {
  std::u16string units(bytes.size() / 2, u'\0');
  bytes.copy(reinterpret_cast<char*>(units.data()), 2 * units.size());
  if (big_endian) simdutf::change_endianness_utf16(units.data(), units.size(), units.data());
  simdutf::to_well_formed_utf16le(units.data(), units.size(), units.data());
  std::string text(simdutf::utf8_length_from_utf16le(units.data(), units.size()), '\0');
  text.resize(simdutf::convert_valid_utf16le_to_utf8(units.data(), units.size(), text.data()));
  return text;
}

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)});
      diagonal = row[j];
      row[j] = best;
    }
  }
  return row.back();
}

}  // namespace

void append_utf8(std::string& text, uint32_t point) {
  const char32_t letter = point;
  std::array<char, 4> bytes{};
  const size_t length = simdutf::convert_utf32_to_utf8(&letter, 1, bytes.data());
  text += length > 0 ? std::string_view(bytes.data(), length) : "\ufffd";
}

size_t utf8_character_length(std::string_view bytes) {
  if (bytes.empty()) return 0;
  const size_t length = std::countl_one(static_cast<uint8_t>(bytes[0]));
  if (length == 0) return 1;
  return length <= bytes.size() && is_utf8(bytes.substr(0, length)) ? length : 0;
}

bool is_utf8(std::string_view bytes) { return simdutf::validate_utf8(bytes.data(), bytes.size()); }

std::string_view utf16_byte_order_mark(std::string_view bytes) {
  // Without a mark, UTF-16 shows as two ASCII characters that each have a zero byte on the same side.
  const auto zeros_at = [&](size_t side) {
    return bytes.size() >= 4 && bytes[side] == 0 && bytes[side + 2] == 0 && bytes[1 - side] != 0 &&
           bytes[3 - side] != 0;
  };
  if (bytes.starts_with("\xff\xfe") || zeros_at(1)) return "\xff\xfe";
  if (bytes.starts_with("\xfe\xff") || zeros_at(0)) return "\xfe\xff";
  return "";
}

std::string decode_text(std::string_view bytes) {
  if (const std::string_view mark = utf16_byte_order_mark(bytes); !mark.empty()) {
    return decode_utf16(bytes.substr(bytes.starts_with(mark) ? mark.size() : 0), mark == "\xfe\xff");
  }
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
  std::string text;
  text.reserve(bytes.size());
  while (true) {
    const size_t valid = simdutf::validate_utf8_with_errors(bytes.data(), bytes.size()).count;
    text.append(bytes, 0, valid);
    if (valid == bytes.size()) return text;
    append_utf8(text, static_cast<uint8_t>(bytes[valid]));
    bytes.remove_prefix(valid + 1);
  }
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

bool is_blank(std::string_view text) { return text.find_first_not_of(" \t\r\n\f\v") == std::string_view::npos; }

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.substr(0, 1))) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.substr(text.size() - 1))) text.remove_suffix(1);
  return text;
}

std::string printable(std::string_view text, size_t limit) {
  std::string shown;
  while (!text.empty() && shown.size() < limit) {
    const size_t length = utf8_character_length(text);
    const auto lead = static_cast<uint8_t>(text[0]);
    const bool control = lead < 0x20 || lead == 0x7f || (length == 2 && lead == 0xc2 && (text[1] & 0x20) == 0);
    const bool escape = length == 0 || control;
    shown += escape ? fmt::format("\\x{:02x}", lead) : std::string(text.substr(0, length));
    text.remove_prefix(escape ? 1 : length);
  }
  return text.empty() ? shown : shown + "...";
}

std::string nearest_name(std::string_view name, const std::vector<std::string>& candidates) {
  name = name.substr(0, 100);
  const auto best = std::ranges::min_element(candidates, {}, [&](const auto& c) { return edit_distance(name, c); });
  return best == candidates.end() ? "" : *best;
}

std::string counted(int64_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

std::string with_article(std::string_view noun) {
  return fmt::format("{} {}", noun.find_first_of("aeiou") == 0 ? "an" : "a", noun);
}

std::string list_alternatives(const std::vector<std::string>& names) {
  std::string list;
  for (size_t i = 0; i < names.size(); ++i) list += (i == 0 ? "" : i + 1 < names.size() ? ", " : " or ") + names[i];
  return list;
}

}  // namespace cognate
