#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cognate {

/// XXH3. Stored in checkpoints, so it must never change.
uint64_t hash_bytes(std::string_view bytes, uint64_t seed = 0);

/// Sixteen hexadecimal digits.
std::string to_hex(uint64_t hash);

}  // namespace cognate
