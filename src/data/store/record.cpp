#include "data/store/record.h"

#include "base/hash.h"

namespace cognate::data {

std::span<const std::string> Record::values(std::string_view name) const {
  const auto found = fields.find(name);
  return found == fields.end() ? std::span<const std::string>() : found->second;
}

std::string_view Record::text(std::string_view name) const {
  const auto all = values(name);
  return all.empty() ? std::string_view() : all.front();
}

std::span<const std::string> Record::programs() const {
  return values(fields.contains("variants") ? "variants" : "code");
}

uint64_t Record::programs_hash() const {
  uint64_t hash = 0;
  for (const std::string& program : programs()) hash = hash_bytes(program, hash);
  return hash;
}

}  // namespace cognate::data
