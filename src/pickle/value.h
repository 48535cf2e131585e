#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cognate::pickle {

enum class Kind : uint8_t {
  kNone,
  kBool,        // `integer` is 0 or 1
  kInteger,     // `integer`
  kBigInteger,  // beyond 64 bits: `text`, in decimal
  kFloat,       // `real`
  kString,      // `text`, as stored: UTF-8 unless it holds half a surrogate pair or came from Python 2
  kBytes,       // `text`; also a bytearray
  kList,        // `items`
  kTuple,       // `items`
  kSet,         // `items`, in the order stored; also a frozenset
  kDict,        // `entries`, in the order stored
  kGlobal,      // `text` is "module.name", which is never looked up
  kObject,      // the call `type(*arguments, **keywords)`, never made; and any `state`, `items` and `entries` given it
  kPersistentId,  // `arguments` is the id
};

/// One inert value of a pickle. A pointer that its kind does not use is null; an object that the pickle shares has one
/// address. What a reader hands out has no cycle and is within its Limits, so it may be walked by recursion.
struct Value {
  struct Entry {
    const Value* key;
    const Value* value;
  };

  Kind kind = Kind::kNone;
  int64_t integer = 0;
  double real = 0;
  std::string text;
  std::vector<const Value*> items;
  std::vector<Entry> entries;
  const Value* type = nullptr;       // usually a global
  const Value* arguments = nullptr;  // for an object, always a tuple
  const Value* keywords = nullptr;
  const Value* state = nullptr;

  bool is_global(std::string_view name) const { return kind == Kind::kGlobal && text == name; }
  /// Whether this is an object made by the global `name`, such as "collections.OrderedDict".
  bool is_call_of(std::string_view name) const { return kind == Kind::kObject && type->is_global(name); }
  /// The value under a string key of a dict, or of an object with entries; null if there is none.
  const Value* find(std::string_view key) const;
  /// The items of a list, tuple or set, also of a set as protocols 0 to 3 spell it; nothing for other values.
  std::optional<std::span<const Value* const>> elements() const;
  /// For messages: "a list", "an object of os.system".
  std::string describe() const;
};

}  // namespace cognate::pickle
