#pragma once

// The spellings of numbers and strings. Each function throws a Fault for one that is not well formed.

#include <string>
#include <string_view>

#include "pickle/value.h"

namespace cognate::pickle {

/// These make `value` a kInteger or a kBigInteger.
void set_decimal(Value& value, std::string_view digits);
/// Little-endian two's complement.
void set_binary_integer(Value& value, std::string_view bytes);

double parse_float(std::string_view text);
/// Python 2's `repr` of a `str`.
std::string parse_quoted(std::string_view text);
/// Python's raw-unicode-escape, as UTF-8.
std::string parse_raw_unicode(std::string_view text);

}  // namespace cognate::pickle
