// model_fuzz SEED ROUNDS FILE...: reads mutations of files of weights, and of files whose names start with "tokenizer".
// Each must be refused with an InputError, or give what is safe to use. One that fails is left as a file, and named.

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "archives/tensor_file.h"
#include "base/error.h"
#include "tokenize/tokenizer.h"

namespace cognate {
namespace {

struct Sample {
  std::string bytes;
  bool is_tokenizer;
};

/// Sizes and offsets are what these formats get wrong, so most changes write a number.
void damage(std::string& bytes, Random& random) {
  static const std::array<std::string, 8> words{"-1", "0", "null", "[]", "1e30", "\"\"", "{}", "18446744073709551615"};
  const size_t at = random.below(bytes.size());
  const uint64_t roll = random.below(16);
  if (roll < 5) {
    bytes[at] = static_cast<char>(roll < 2 ? random.next() : bytes[at] + random.below(5) - 2);
  } else if (roll < 10) {
    const uint64_t edge = random.chance(0.3) ? bytes.size() : uint64_t{1} << random.below(64);
    const uint64_t number = random.chance(0.2) ? 0 - random.below(9) : edge + random.below(3) - 1;
    const size_t size = std::min<size_t>(1 << random.below(4), bytes.size() - at);
    bytes.replace(at, size, reinterpret_cast<const char*>(&number), size);
  } else if (const size_t colon = bytes.find_first_of(":[,", at); roll < 13 && colon != std::string::npos) {
    bytes.replace(colon + 1, bytes.find_first_of(",]}", colon + 1) - colon - 1, random.pick(words));
  } else if (roll < 15) {
    const std::string elsewhere = bytes.substr(random.below(bytes.size()), 1 + random.below(24));
    bytes.replace(at, elsewhere.size(), elsewhere);
  } else {
    bytes.resize(at + 1);
  }
}

void require(bool holds, const char* claim) {
  if (!holds) throw std::logic_error(claim);
}

void check_weights(const fs::path& path, uint64_t size) {
  for (const auto& [name, tensor] : archives::read_tensor_file(path).tensors) {
    require(tensor.shape.size() == tensor.strides.size(), "a tensor lacks strides");
    require(tensor.extent <= size && (tensor.extent == 0 || tensor.offset <= size - tensor.extent),
            "a tensor lies outside the file");
    if (tensor.type == nullptr || std::ranges::count(tensor.shape, 0) > 0) continue;
    long double last = 0;
    for (size_t i = 0; i < tensor.shape.size(); ++i) {
      require(tensor.shape[i] > 0 && tensor.strides[i] >= 0, "a size is negative");
      last += static_cast<long double>(tensor.shape[i] - 1) * tensor.strides[i];
    }
    require((last + 1) * tensor.type->bytes <= tensor.extent, "an element lies outside its tensor");
  }
}

void check_tokenizer(const std::string& bytes, const Random& random) {
  const tokenize::Tokenizer tokenizer(bytes, "tokenizer");
  const auto ids = tokenizer.sample("a Ab  <mask>\n[MASK]é中😀\xff=> return(x)", 40, 0.1, random).ids;
  require(std::ranges::min(ids) >= 0 && std::ranges::max(ids) < tokenizer.vocab_size(), "an id is out of range");
  tokenizer.decode(ids);
  tokenizer.to_json(40);
}

}  // namespace
}  // namespace cognate

int main(int argc, char** argv) try {
  using namespace cognate;
  if (argc < 4) throw std::invalid_argument("usage: model_fuzz SEED ROUNDS FILE...");
  std::vector<Sample> samples;
  for (const fs::path file : std::span(argv + 3, argv + argc)) {
    samples.push_back({read_file(file, 1 << 20), file.filename().string().starts_with("tokenizer")});
  }
  const fs::path path = fs::temp_directory_path() / fmt::format("model_fuzz.{}", getpid());
  fmt::print(stderr, "the latest input is {}\n", path.string());
  File file(path, O_WRONLY | O_CREAT | O_EXCL);
  int64_t refused = 0;
  const int64_t rounds = std::stoll(argv[2]);
  for (int64_t round = 0; round < rounds; ++round) {
    Random random = Random(std::stoull(argv[1])).with(round);
    auto [bytes, is_tokenizer] = random.pick(samples);
    for (uint64_t left = random.below(3); left < 3; ++left) damage(bytes, random);
    file.write_at(0, bytes);
    fs::resize_file(path, bytes.size());
    try {
      is_tokenizer ? check_tokenizer(bytes, random) : check_weights(path, bytes.size());
    } catch (const InputError&) {
      ++refused;
    }
  }
  fs::remove(path);
  fmt::print("{} of {} refused\n", refused, rounds);
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
