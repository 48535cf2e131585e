#include "base/hash.h"

#include <spdlog/fmt/fmt.h>
#include <xxhash.h>

namespace cognate {

uint64_t hash_bytes(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::string to_hex(uint64_t hash) { return fmt::format("{:016x}", hash); }

}  // namespace cognate
