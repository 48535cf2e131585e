// pickle_fuzz SEED ROUNDS FILE...: reads mutations of the given pickles. Each must be read or refused, and if it is
// read both whole and as a stream, the two must agree. A failing input is printed in hexadecimal.

#include <cstdio>
#include <optional>

#include "base/error.h"
#include "base/random.h"
#include "pickle/pickle.h"
#include "show.h"

namespace cognate::pickle {
namespace {

constexpr Limits kLimits{.depth = 50, .bytes = 1 << 20};
constexpr std::string_view kInstructions =
    "(.012FIJKLMNPQRSTUVXabcd}eghijl]opqrst)"
    "uGBC\n\\\x80\x81\x82\x83\x84\x85\x86\x87\x88\x89\x8a\x8b\x8c\x8d\x8e\x8f\x90\x91"
    "\x92\x93\x94\x95\x96\x97\x98";

void mutate(std::string& bytes, const std::string& other, Random& random) {
  const size_t at = random.below(bytes.size() + 1);
  const size_t length = 1 + random.below(1 << random.below(6));
  switch (random.below(7)) {
    case 0:
      bytes.replace(at, 1, 1, static_cast<char>(random.next()));
      break;
    case 1:
      bytes.insert(at, 1, random.pick(kInstructions));
      break;
    case 2:
      bytes.replace(at, length, length, random.chance(0.5) ? '\xff' : '\0');
      break;
    case 3:
      bytes.erase(at, length);
      break;
    case 4:
      bytes.insert(at, other, random.below(other.size()), length);
      break;
    case 5:  // stores or fetches a low number of the memo, and perhaps appends that
      bytes.insert(at, std::string{random.pick(std::string_view("hhq")), static_cast<char>(random.below(12)), 'a'}, 0,
                   2 + random.below(2));
      break;
    default:
      for (uint64_t copies = random.below(100); copies > 0; --copies) bytes.insert(at, bytes.substr(at, length));
  }
}

/// What `read` shows, and how many bytes it took; nothing if it refuses.
template <typename Read>
std::optional<std::string> attempt(const std::string& bytes, const Read& read) {
  MemorySource source(bytes);
  try {
    const std::string shown = read(source);
    return shown + std::to_string(source.position());
  } catch (const InputError&) {
    return std::nullopt;
  }
}

/// Whether it was accepted.
bool check(const std::string& bytes) {
  const auto whole = attempt(bytes, [](Source& source) {
    const Document document(source, "", kLimits);
    std::string shown;
    for (const Value* item : document.root().items) shown += show(item) + item->describe();
    return shown;
  });
  const auto streamed = attempt(bytes, [](Source& source) {
    std::string shown;
    for (ListReader reader(source, "", {}, kLimits); const Value* item = reader.next();) {
      shown += show(item) + item->describe();
    }
    return shown;
  });
  if (whole && streamed && whole != streamed) throw std::logic_error("the two readers disagree");
  return whole.has_value();
}

}  // namespace
}  // namespace cognate::pickle

int main(int argc, char** argv) {
  using namespace cognate;
  std::string bytes;
  try {
    if (argc < 4) throw std::invalid_argument("usage: pickle_fuzz SEED ROUNDS FILE...");
    std::vector<std::string> pool;
    for (int i = 3; i < argc; ++i) pool.push_back(read_file(argv[i], 1 << 20));
    Random random(std::stoull(argv[1]));
    const uint64_t rounds = std::stoull(argv[2]);
    uint64_t accepted = 0;
    for (uint64_t round = 0; round < rounds; ++round) {
      // Half start from a given file, and half from any that has been accepted.
      bytes = pool[random.below(random.chance(0.5) ? argc - 3 : pool.size())];
      for (uint64_t count = 1 + random.below(3); count > 0; --count) pickle::mutate(bytes, random.pick(pool), random);
      if (!pickle::check(bytes)) continue;
      ++accepted;
      if (bytes.size() < 2000 && pool.size() < 50'000) pool.push_back(bytes);
    }
    fmt::print("{} of {} accepted\n", accepted, rounds);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    for (const char byte : bytes) std::fprintf(stderr, "%02x", static_cast<uint8_t>(byte));
    return 1;
  }
}
