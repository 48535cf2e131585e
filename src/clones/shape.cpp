#include "clones/shape.h"

#include <algorithm>
#include <cmath>

#include "base/process/console.h"
#include "base/random.h"
#include "base/text.h"
#include "syntax/scans/lexer.h"
#include "tokenize/names_alike.h"

namespace cognate::clones {
namespace {

constexpr float kUnsharedFeatures = 12;
constexpr size_t kWeightOfName = 3;

constexpr std::string_view kVariable = "v";

struct ShapeToken {
  std::string_view text;  // of a string, without its quotes
  bool is_telling;        // a literal, a member or a called name
};

syntax::Lexis lexis_of(std::string_view language) {
  const syntax::Language* grammar = syntax::language_named(language);
  return grammar == nullptr ? syntax::Lexis::kUnknown : grammar->lexis;
}

/// None for Python's docstrings, and the other strings that look like them.
std::optional<ShapeToken> as_literal(std::string_view text, syntax::Lexis lexis) {
  const size_t quote = text.find_first_of("\"'");
  if (quote == std::string_view::npos) return ShapeToken{text, true};
  text.remove_prefix(quote);
  if (lexis == syntax::Lexis::kPython && (text.starts_with(R"(""")") || text.starts_with("'''"))) return std::nullopt;
  return ShapeToken{text.substr(1, text.size() - 2), true};
}

/// Without the signs that formatters add and remove.
std::vector<ShapeToken> shape_tokens(std::string_view code, std::string_view name, syntax::Lexis lexis) {
  const std::vector<syntax::Lexeme> lexemes = syntax::lex(code, lexis).tokens;
  const auto text_at = [&](size_t i) { return i < lexemes.size() ? lexemes[i].span.in(code) : ""; };
  std::vector<ShapeToken> tokens;
  for (size_t i = 0; i < lexemes.size(); ++i) {
    const std::string_view text = text_at(i);
    if (lexemes[i].kind == syntax::Lexeme::Kind::kSymbol) {
      if (!syntax::is_any(text, {"(", ")", "{", "}", ",", ";"})) tokens.push_back({text, false});
    } else if (lexemes[i].kind != syntax::Lexeme::Kind::kWord) {
      if (const auto literal = as_literal(text, lexis)) tokens.push_back(*literal);
    } else if (text == name || text == "self" || text == "this") {
      tokens.push_back({kVariable, false});
    } else if (tokenize::is_keyword(text)) {
      tokens.push_back({text, false});
    } else {
      const bool is_member =
          syntax::is_any(text_at(i - 1), {".", "::"}) ||
          (text_at(i - 1) == "->" && lexis != syntax::Lexis::kPython && lexis != syntax::Lexis::kJava);
      tokens.push_back(is_member || text_at(i + 1) == "(" ? ShapeToken{text, true} : ShapeToken{kVariable, false});
    }
  }
  return tokens;
}

/// Runs of only these, as in `v = v[v]` or in a list of typed parameters, are everywhere.
bool is_commonplace(const ShapeToken& token) {
  return !token.is_telling && syntax::is_any(token.text, {kVariable, "=", ":", ".", "[", "]", "|", "*"});
}

}  // namespace

std::vector<uint32_t> make_shape(std::string_view code, std::string_view name, std::string_view language) {
  const std::vector<ShapeToken> tokens = shape_tokens(code, name, lexis_of(language));
  std::vector<uint64_t> hashes;
  std::vector<uint64_t> features;
  for (size_t i = 0; i < tokens.size(); ++i) {
    hashes.push_back(hash_bytes(tokens[i].text, tokens[i].is_telling ? 1 : 0));
    if (tokens[i].is_telling) features.insert(features.end(), kWeightOfName, hashes[i]);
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
    const std::vector<uint32_t> shape =
        make_shape(function.text("code"), function.text("name"), function.text("language"));
    const std::scoped_lock lock(mutex);
    memo.put<uint32_t>(wanted[number].hash, shape);
  });
  show_status("");
  constexpr size_t kWrittenPerRead = 200;  // texts, in the same time
  if (wanted.size() * kWrittenPerRead >= texts.size()) memo.save();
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

std::string make_signature(Shape shape) {
  std::string signature;
  for (uint64_t part = 0; part < kSignatureParts; ++part) {
    uint64_t least = UINT64_MAX;
    for (const uint32_t feature : shape) least = std::min(least, Random::mix(feature | (part << 32)));
    signature += fmt::format("{:02x}", least % 256);
  }
  return signature;
}

size_t count_equal_parts(std::string_view signature, std::string_view other) {
  size_t equal = 0;
  for (size_t at = 0; at + 1 < std::min(signature.size(), other.size()); at += 2)
    equal += signature[at] == other[at] && signature[at + 1] == other[at + 1] ? 1 : 0;
  return equal;
}

}  // namespace cognate::clones
