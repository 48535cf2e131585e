#pragma once

// Options that belong to some kinds of encoder or task, and are declared in those kinds' folders.

#include <algorithm>
#include <any>
#include <map>
#include <typeindex>
#include <vector>

#include "base/config/options.h"

namespace cognate {

/// Holds one struct of each type that it is asked for. A struct stays at its address, even through assignment, so a
/// table of options can be bound to its fields.
class OwnOptions {
 public:
  OwnOptions() = default;
  OwnOptions(const OwnOptions&) = default;
  OwnOptions& operator=(const OwnOptions& other);
  ~OwnOptions() = default;

  template <typename Struct>
  Struct& get() {
    const auto assign = [](std::any& to, const std::any* from) {
      std::any_cast<Struct&>(to) = from == nullptr ? Struct() : std::any_cast<const Struct&>(*from);
    };
    return std::any_cast<Struct&>(structs_.try_emplace(typeid(Struct), Held{Struct(), assign}).first->second.value);
  }

  /// The defaults, if none was set.
  template <typename Struct>
  const Struct& get() const {
    static const Struct defaults{};
    const auto found = structs_.find(typeid(Struct));
    return found == structs_.end() ? defaults : std::any_cast<const Struct&>(found->second.value);
  }

 private:
  struct Held {
    std::any value;
    void (*assign)(std::any& to, const std::any* from);  // from null, the defaults
  };

  std::map<std::type_index, Held> structs_;
};

/// Declares the keys of `kinds` in `section`. Each kind has a `name`, and its `options` are functions that declare
/// keys. A function that several kinds list is called once, and its keys apply to just those kinds.
template <typename Kind, typename Settings>
void declare_own_options(const std::vector<const Kind*>& kinds, Settings& settings, const Section& section) {
  decltype(Kind::options) declared;
  for (const Kind* kind : kinds) {
    for (const auto declare : kind->options) {
      if (std::ranges::count(declared, declare) > 0) continue;
      declared.push_back(declare);
      std::vector<std::string> names;
      for (const Kind* other : kinds) {
        if (std::ranges::count(other->options, declare) > 0) names.emplace_back(other->name);
      }
      declare(settings, section.only_for_kinds(std::move(names)));
    }
  }
}

}  // namespace cognate
