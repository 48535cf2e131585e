#include "pickle/literals.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <charconv>
#include <vector>

#include "base/text.h"
#include "pickle/heap.h"

namespace cognate::pickle {
namespace {

/// Writing an integer in decimal takes quadratic time.
constexpr size_t kMaxIntegerBytes = 512;

[[noreturn]] void refuse(std::string_view text, std::string_view wanted) {
  throw Fault(fmt::format("`{}` is not {}", printable(text, 40), wanted));
}

template <typename Number, typename... Base>
bool parse_all(std::string_view text, Number& number, Base... base) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  return error == std::errc() && end == text.data() + text.size();
}

/// Removes `count` hexadecimal digits from the start of `text`.
uint32_t take_hexadecimal(std::string_view& text, size_t count) {
  uint32_t number = 0;
  if (text.size() < count || !parse_all(text.substr(0, count), number, 16) || number > 0x10ffff) {
    refuse(text, "the number of a character");
  }
  text.remove_prefix(count);
  return number;
}

/// Half of a surrogate pair takes the three bytes that it has in the binary protocols.
void append_point(std::string& text, uint32_t point) {
  if ((point & ~0x7ffU) != 0xd800) return append_utf8(text, point);
  text += {'\xed', static_cast<char>(0x80 | ((point >> 6) & 0x3f)), static_cast<char>(0x80 | (point & 0x3f))};
}

char take_letter(std::string_view& text) {
  const char letter = text.front();
  text.remove_prefix(1);
  return letter;
}

}  // namespace

void set_decimal(Value& value, std::string_view digits) {
  value.kind = Kind::kInteger;
  if (parse_all(digits, value.integer)) return;
  const std::string_view magnitude = digits.substr(digits.starts_with('-') ? 1 : 0);
  if (magnitude.empty() || magnitude.find_first_not_of("0123456789") != std::string_view::npos) {
    refuse(digits, "an integer");
  }
  value.kind = Kind::kBigInteger;
  value.text = digits;
}

void set_binary_integer(Value& value, std::string_view bytes) {
  if (bytes.size() > kMaxIntegerBytes) throw Fault(fmt::format("an integer has over {} bits", 8 * kMaxIntegerBytes));
  const bool negative = !bytes.empty() && (bytes.back() & 0x80) != 0;
  constexpr uint64_t kBase = 1'000'000'000;
  std::vector<uint64_t> limbs{0};  // of the magnitude, lowest first
  const auto multiply_and_add = [&](uint64_t factor, uint64_t carry) {
    for (uint64_t& limb : limbs) {
      carry += limb * factor;
      limb = carry % kBase;
      carry /= kBase;
    }
    if (carry > 0) limbs.push_back(carry);
  };
  for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte) {
    multiply_and_add(256, static_cast<uint8_t>(negative ? ~*byte : *byte));
  }
  if (negative) multiply_and_add(1, 1);
  std::string digits = fmt::format("{}{}", negative ? "-" : "", limbs.back());
  for (auto limb = limbs.rbegin() + 1; limb != limbs.rend(); ++limb) digits += fmt::format("{:09}", *limb);
  set_decimal(value, digits);
}

double parse_float(std::string_view text) {
  double number = 0;
  if (!parse_all(text, number)) refuse(text, "a number");
  return number;
}

std::string parse_quoted(std::string_view text) {
  if (text.size() < 2 || text.front() != text.back() || (text.front() != '\'' && text.front() != '"')) {
    refuse(text, "a quoted string");
  }
  constexpr std::string_view kEscapes = "\\'\"abfnrtv";
  constexpr std::string_view kMeanings = "\\'\"\a\b\f\n\r\t\v";
  std::string_view rest = text.substr(1, text.size() - 2);
  const auto octal_is_next = [&] { return !rest.empty() && rest.front() >= '0' && rest.front() <= '7'; };
  std::string result;
  while (!rest.empty()) {
    if (const char letter = take_letter(rest); letter != '\\') {
      result += letter;
    } else if (rest.empty()) {
      refuse(text, "a quoted string");
    } else if (octal_is_next()) {
      int byte = 0;
      for (int digit = 0; digit < 3 && octal_is_next(); ++digit) byte = byte * 8 + take_letter(rest) - '0';
      result += static_cast<char>(byte);
    } else if (const char escape = take_letter(rest); escape == 'x') {
      result += static_cast<char>(take_hexadecimal(rest, 2));
    } else {
      const size_t known = kEscapes.find(escape);
      result += known == std::string_view::npos ? std::string{'\\', escape} : std::string{kMeanings[known]};
    }
  }
  return result;
}

std::string parse_raw_unicode(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const char letter = take_letter(text);
    if (letter == '\\' && (text.starts_with('u') || text.starts_with('U'))) {
      const size_t digits = take_letter(text) == 'u' ? 4 : 8;
      append_point(result, take_hexadecimal(text, digits));
      continue;
    }
    append_utf8(result, static_cast<uint8_t>(letter));
    if (letter == '\\' && text.starts_with('\\')) result += take_letter(text);
  }
  return result;
}

}  // namespace cognate::pickle
