#include "base/hash.h"

#include <spdlog/fmt/fmt.h>
#include <xxhash.h>

namespace cognate {

uint64_t hash_bytes(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

Hasher::Hasher() : state_(XXH3_createState(), XXH3_freeState) { XXH3_64bits_reset(state_.get()); }
void Hasher::add(std::string_view bytes) { XXH3_64bits_update(state_.get(), bytes.data(), bytes.size()); }
uint64_t Hasher::hash() const { return XXH3_64bits_digest(state_.get()); }

std::string to_hex(uint64_t hash) { return fmt::format("{:016x}", hash); }

}  // namespace cognate
