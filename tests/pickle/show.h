#pragma once

#include <spdlog/fmt/fmt.h>

#include <bit>
#include <string>

#include "pickle/value.h"

namespace cognate::pickle {

/// All of a value as JSON: `[kind, ...]`, with text and floats in hexadecimal.
inline std::string show(const Value* value) {
  if (value == nullptr) return "null";
  std::string text;
  constexpr std::string_view kDigits = "0123456789abcdef";
  for (const char byte : value->text) text += {kDigits[(byte >> 4) & 15], kDigits[byte & 15]};
  std::string items;
  for (const Value* item : value->items) items += (items.empty() ? "" : ",") + show(item);
  std::string entries;
  for (const auto& [key, under] : value->entries) {
    entries += fmt::format("{}[{},{}]", entries.empty() ? "" : ",", show(key), show(under));
  }
  return fmt::format(R"([{},{},"{:016x}","{}",[{}],[{}],{},{},{},{}])", static_cast<int>(value->kind), value->integer,
                     std::bit_cast<uint64_t>(value->real), text, items, entries, show(value->type),
                     show(value->arguments), show(value->keywords), show(value->state));
}

}  // namespace cognate::pickle
