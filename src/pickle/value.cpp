#include "pickle/value.h"

#include <array>

#include "base/text.h"

namespace cognate::pickle {

const Value* Value::find(std::string_view key) const {
  // As in Python, the last of equal keys counts.
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    if (entry->key->kind == Kind::kString && entry->key->text == key) return entry->value;
  }
  return nullptr;
}

std::optional<std::span<const Value* const>> Value::elements() const {
  if (kind == Kind::kList || kind == Kind::kTuple || kind == Kind::kSet) return items;
  const bool set = is_call_of("builtins.set") || is_call_of("builtins.frozenset") || is_call_of("__builtin__.set") ||
                   is_call_of("__builtin__.frozenset");
  if (!set || arguments->items.size() != 1 || arguments->items[0]->kind != Kind::kList) return std::nullopt;
  return arguments->items[0]->items;
}

std::string Value::describe() const {
  if (kind == Kind::kGlobal) return "the global " + printable(text, 80);
  if (kind == Kind::kObject && type->kind == Kind::kGlobal) return "an object of " + printable(type->text, 80);
  constexpr std::array kNames{"None",     "a boolean", "an integer", "an integer",     "a float",
                              "a string", "bytes",     "a list",     "a tuple",        "a set",
                              "a dict",   "a global",  "an object",  "a persistent id"};
  return kNames.at(static_cast<size_t>(kind));
}

}  // namespace cognate::pickle
