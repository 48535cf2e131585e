// Mutates programs and makes variants of them in every language. Build it with sanitizers to find faults of memory.
//   augment_fuzz SEED ROUNDS FILE...   each file holds programs between lines of `---`, and is named for their language

#include <spdlog/fmt/fmt.h>

#include "augment/augmenter.h"
#include "augment/preview.h"
#include "base/files.h"
#include "base/text.h"
#include "syntax/functions.h"
#include "syntax/outline/outline.h"

namespace cognate {
namespace {

struct Sample {
  std::string language;
  std::string code;
};

std::vector<Sample> read_samples(std::span<char*> files) {
  constexpr std::string_view kRule = "\n---\n";
  std::vector<Sample> samples;
  for (const fs::path file : files) {
    const std::string text = read_file(file, syntax::kMaxSourceBytes).append(kRule);
    for (size_t at = 0, end = 0; (end = text.find(kRule, at)) != std::string::npos; at = end + kRule.size()) {
      samples.push_back({file.stem(), text.substr(at, end - at)});
    }
  }
  return samples;
}

/// A stretch that starts and ends between words, so that a good share of mutants still parse.
std::pair<size_t, size_t> pick_stretch(const std::string& text, Random& random) {
  const auto boundary = [&](size_t at) {
    while (at < text.size() && syntax::is_word_part(text[at])) ++at;
    return std::min(at, text.size());
  };
  const size_t start = boundary(random.below(text.size() + 1));
  return {start, boundary(start + random.below(random.chance(0.6) ? 3 : 40)) - start};
}

void mutate(std::string& code, const std::string& donor, Random& random) {
  static const std::vector<std::string> pieces{
      "\n",    "\r",   ";",  "{}",   "()",           "/**/",         "// c\n",
      "# c\n", "\\\n", "\t", "\xff", "\xe2\x80\xa8", "\xef\xbb\xbf", std::string(1, '\0'),
      "\"",    "!",    "0",  ""};
  const auto [start, size] = pick_stretch(code, random);
  const auto [donor_start, donor_size] = pick_stretch(donor, random);
  const std::string other = random.chance(0.5) ? random.pick(pieces) : donor.substr(donor_start, donor_size);
  code.replace(start, random.chance(0.5) ? 0 : size, other);
}

void check_outline(const std::string& code, const syntax::Language& language) {
  const auto outlined = syntax::outline(code, language);
  if (const auto* outline = std::get_if<syntax::Outline>(&outlined)) {
    for (const syntax::OutlinedFunction& function : outline->functions) {
      if (function.code.empty() || code.find(function.header + function.code) == std::string::npos) {
        throw std::logic_error("a function is no part of its file");
      }
    }
  }
  if (syntax::without_description(code, &language, "c").size() > code.size()) throw std::logic_error("it grew");
}

/// Whether it parsed without an error.
bool exercise(const Sample& sample, const Random& random) {
  augment::AugmentOptions options;
  options.probabilities.fill(0);
  const augment::Augmenter augmenter(sample.code, sample.language, options);
  const std::vector<std::string> names = augmenter.variable_names();
  std::vector<std::string> texts;
  Tally tally;
  augmenter.add_variant(texts, random, names, tally);
  // A byte-order mark is no part of the code.
  if (texts[0] != sample.code && "\xef\xbb\xbf" + texts[0] != sample.code) {
    throw std::logic_error("with no transform, it changed");
  }
  options.probabilities.fill(0.6);
  for (int i = 0; i < 4; ++i) augmenter.add_variant(texts, random.with(i), names, tally);
  augment::side_by_side(texts[0], texts[1], 80);
  if (const syntax::Language* language = syntax::language_named(sample.language)) {
    const auto parsed = syntax::parse_for_functions(sample.code, *language);
    if (const auto* tree = std::get_if<syntax::Tree>(&parsed)) syntax::extract_functions(*tree);
    check_outline(sample.code, *language);
  }
  return augmenter.fault().empty() && !augmenter.is_damaged();
}

}  // namespace
}  // namespace cognate

int main(int argc, char** argv) {
  using namespace cognate;
  Sample sample;
  try {
    if (argc < 4) throw std::invalid_argument("usage: augment_fuzz SEED ROUNDS FILE...");
    const std::vector<Sample> samples = read_samples({argv + 3, argv + argc});
    const std::vector<std::string> languages = syntax::language_names();
    const int64_t rounds = std::stoll(argv[2]);
    int64_t parsed = 0;
    for (int64_t round = 0; round < rounds; ++round) {
      Random random = Random(std::stoull(argv[1])).with(round);
      // A mutant that parsed is often mutated further.
      if (sample.code.empty() || sample.code.size() > 4096 || random.chance(0.1)) sample = random.pick(samples);
      const Sample before = sample;
      mutate(sample.code, random.chance(0.7) ? before.code : random.pick(samples).code, random);
      if (random.chance(0.05)) sample.language = random.chance(0.2) ? "" : random.pick(languages);
      if (exercise(sample, random)) {
        ++parsed;
      } else {
        sample = before;
      }
    }
    fmt::print("{} mutants, of which {} parsed\n", rounds, parsed);
    return 0;
  } catch (const std::exception& error) {
    std::fputs((error.what() + ("\n" + sample.language + ": " + sample.code + "\n")).c_str(), stderr);
    return 1;
  }
}
