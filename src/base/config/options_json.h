#pragma once

#include "base/config/options.h"
#include "base/json.h"

namespace cognate {

/// The keys of `options` that apply, with their values. `options` has a `declare(Section)` method.
template <typename Struct>
Json options_to_json(Struct options) {
  Options table;
  options.declare(table.section(""));
  Json keys;
  for (const Option& option : table.all()) {
    if (table.applies(option)) keys[option.key()] = Json::parse(option.value());
  }
  return keys;
}

}  // namespace cognate
