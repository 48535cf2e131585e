#include "base/config/own_options.h"

namespace cognate {

OwnOptions& OwnOptions::operator=(const OwnOptions& other) {
  if (this == &other) return *this;
  for (auto& [type, held] : structs_) {
    const auto theirs = other.structs_.find(type);
    held.assign(held.value, theirs == other.structs_.end() ? nullptr : &theirs->second.value);
  }
  structs_.insert(other.structs_.begin(), other.structs_.end());
  return *this;
}

}  // namespace cognate
