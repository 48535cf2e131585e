#include "clones/shape.h"

#include <algorithm>
#include <cmath>

#include "base/process/console.h"
#include "base/random.h"
#include "base/text.h"
#include "syntax/language.h"
#include "tokenize/names_alike.h"

namespace cognate::clones {
namespace {

constexpr float kUnsharedFeatures = 12;
constexpr size_t kWeightOfName = 3;

/// Without the signs that formatters add and remove, or the kind of quote.
std::vector<std::string_view> shape_tokens(std::string_view bare, std::string_view name) {
  std::vector<std::string_view> tokens;
  for (const std::string_view token : tokenize::alike_tokens(bare)) {
    if (syntax::is_any(token, {"(", ")", "{", "}", ",", ";"})) continue;
    tokens.push_back(token == name || token == "self" || token == "this" ? tokenize::kAnyName : token);
  }
  return tokens;
}

bool is_literal(std::string_view token) { return token[0] == '"' || token[0] == '\''; }

uint64_t hash_token(std::string_view token) {
  return is_literal(token) ? hash_bytes(token.substr(1, token.size() - 2), 1) : hash_bytes(token);
}

bool is_telling(std::string_view token) {
  if (is_literal(token)) return true;
  return syntax::is_word_part(token[0]) && token != tokenize::kAnyName && !tokenize::is_keyword(token);
}

/// Runs of only these, as in `v = v[v]` or in a list of typed parameters, are everywhere.
bool is_commonplace(std::string_view token) {
  return syntax::is_any(token, {tokenize::kAnyName, "=", ":", ".", "[", "]", "|", "*"});
}

}  // namespace

std::vector<uint32_t> make_shape(std::string_view code, std::string_view name) {
  const std::string bare = tokenize::without_comments(code);
  const std::vector<std::string_view> tokens = shape_tokens(bare, name);
  std::vector<uint64_t> hashes;
  std::vector<uint64_t> features;
  for (size_t i = 0; i < tokens.size(); ++i) {
    hashes.push_back(hash_token(tokens[i]));
    if (is_telling(tokens[i])) features.insert(features.end(), kWeightOfName, hashes[i]);
    if (i < 2 || std::ranges::all_of(std::span(tokens).subspan(i - 2, 3), is_commonplace)) continue;
    features.push_back(Random(hashes[i - 2]).with(hashes[i - 1]).with(hashes[i]).next());
  }
  std::ranges::sort(features);
  std::vector<uint32_t> shape;
  for (size_t i = 0, repeats = 0; i < features.size(); ++i) {
    repeats = i > 0 && features[i] == features[i - 1] ? repeats + 1 : 0;
    shape.push_back(static_cast<uint32_t>(Random::mix(features[i] + repeats)));
  }
  std::ranges::sort(shape);
  return shape;
}

std::vector<Shape> find_shapes(std::span<const Text> texts, Memo& memo) {
  std::vector<Wanted> wanted;
  for (const Text& text : texts) {
    if (!memo.find<uint32_t>(text.hash())) wanted.push_back({text.places.front().file->path, text.hash()});
  }
  show_status(fmt::format("reading the tokens of {}", counted(std::ssize(wanted), "function")));
  std::mutex mutex;
  read_code(wanted, [&](size_t number, const data::Record& function) {
    const std::vector<uint32_t> shape = make_shape(function.text("code"), function.text("name"));
    const std::scoped_lock lock(mutex);
    memo.put<uint32_t>(wanted[number].hash, shape);
  });
  show_status("");
  memo.save();
  std::vector<Shape> shapes;
  shapes.reserve(texts.size());
  for (const Text& text : texts) shapes.push_back(memo.find<uint32_t>(text.hash()).value_or(Shape()));
  return shapes;
}

float overlap(Shape one, Shape other) {
  size_t shared = 0;
  for (size_t i = 0, j = 0; i < one.size() && j < other.size();) {
    const uint32_t a = one[i];
    const uint32_t b = other[j];
    shared += a == b ? 1 : 0;
    i += a <= b ? 1 : 0;
    j += b <= a ? 1 : 0;
  }
  return static_cast<float>(shared) / (static_cast<float>(one.size() + other.size()) / 2 + kUnsharedFeatures);
}

void write_sketch(Shape shape, float* to) {
  std::fill_n(to, kSketchWidth, 0.0F);
  const float weight = 1 / std::sqrt(static_cast<float>(shape.size()) + kUnsharedFeatures);
  for (const uint32_t feature : shape) to[feature % kSketchWidth] += feature / kSketchWidth % 2 == 0 ? weight : -weight;
}

}  // namespace cognate::clones
