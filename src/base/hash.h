#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct XXH3_state_s;

namespace cognate {

/// XXH3. Stored in checkpoints, so it must never change.
uint64_t hash_bytes(std::string_view bytes, uint64_t seed = 0);

/// The same, of bytes that come in parts.
class Hasher {
 public:
  Hasher();
  void add(std::string_view bytes);
  uint64_t hash() const;

 private:
  std::shared_ptr<XXH3_state_s> state_;
};

/// Sixteen hexadecimal digits.
std::string to_hex(uint64_t hash);

}  // namespace cognate
