#include "augment/augmenter.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>

#include "augment/draft.h"
#include "base/error.h"
#include "base/text.h"
#include "syntax/damage.h"

namespace cognate::augment {
namespace {

constexpr std::string_view kNoGrammar = "no grammar.";

}  // namespace

AugmentOptions::AugmentOptions() {
  for (size_t i = 0; i < kTransforms.size(); ++i) probabilities[i] = kTransforms[i].default_probability;
}

void AugmentOptions::declare(Section section) {
  for (size_t i = 0; i < kTransforms.size(); ++i) {
    const char* warning = kTransforms[i].behaviour == Behaviour::kKept ? "" : " It can change behaviour.";
    section.add(std::string(kTransforms[i].name), &probabilities[i], std::string(kTransforms[i].help) + warning)
        .range(0, 1);
  }
}

void AugmentOptions::select(const std::vector<std::string>& transforms) {
  std::vector<std::string> names;
  names.reserve(kTransforms.size());
  for (const Transform& transform : kTransforms) names.emplace_back(transform.name);
  probabilities.fill(0);
  for (const std::string& given : transforms) {
    const std::string name = given.substr(0, given.find('='));
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) {
      throw InputError("there is no transform '{}'; did you mean {}? Choose from {}", printable(name),
                       nearest_name(name, names), list_alternatives(names));
    }
    double& probability = probabilities[found - names.begin()] = 1;
    if (name == given) continue;
    const char* end = given.data() + given.size();
    const auto read = std::from_chars(given.data() + name.size() + 1, end, probability);
    if (read.ec != std::errc() || read.ptr != end || !(probability >= 0 && probability <= 1)) {
      throw InputError("'{}' does not end in a probability; write a number from 0 to 1, as in {}=0.5", printable(given),
                       name);
    }
  }
}

void AugmentOptions::keep_behaviour() {
  for (size_t i = 0; i < kTransforms.size(); ++i) {
    if (kTransforms[i].behaviour != Behaviour::kKept) probabilities[i] = 0;
  }
}

size_t AugmentOptions::place_of(std::string_view transform) {
  return std::ranges::find(kTransforms, transform, &Transform::name) - kTransforms.begin();
}

Augmenter::Augmenter(std::string_view code, std::string_view language, const AugmentOptions& options)
    : code_(code), options_(options) {
  has_grammar_ = augment::has_grammar(language, options.grammars);
  if (!has_grammar_) {
    fault_ = "there is no grammar for " + printable(language, 40);
    return;
  }
  if (code.starts_with("\xef\xbb\xbf")) code.remove_prefix(3);
  auto parsed = options.grammars == Grammars::kAll ? syntax::parse_leniently(code, syntax::language_named(language))
                                                   : parse_whole(code, language, options.grammars);
  if (auto* failure = std::get_if<syntax::ParseFailure>(&parsed)) {
    fault_ = fmt::format("line {} of the code: {}", failure->line, failure->reason);
  } else {
    program_ = std::make_unique<Program>(std::move(std::get<syntax::Tree>(parsed)));
  }
}

Augmenter::~Augmenter() = default;

bool Augmenter::is_damaged() const { return program_ && program_->tree.has(0, syntax::kDamaged); }

std::vector<std::string> Augmenter::with_variants(int64_t count, const Random& random,
                                                  std::span<const std::string> other_names, Tally& tally) const {
  std::vector<std::string> texts{std::string(code_)};
  for (int64_t i = 0; i < count; ++i) add_variant(texts, random.with(i), other_names, tally);
  return texts;
}

std::vector<std::string> Augmenter::variable_names() const {
  std::vector<std::string> names;
  if (!program_) return names;
  // Capitals and underscores in front are for types, macros and private names.
  const auto is_plain = [](char letter) {
    return (letter & 0x80) == 0 && letter != '$' && syntax::is_word_part(letter);
  };
  constexpr size_t kLongest = 40;
  for (const syntax::Binding& binding : program_->scopes.bindings) {
    const std::string_view name = binding.name;
    if (binding.exposure != syntax::Exposure::kFixed && !name.empty() && name.size() <= kLongest && name[0] >= 'a' &&
        std::ranges::all_of(name, is_plain)) {
      names.emplace_back(name);
    }
  }
  return names;
}

std::string Augmenter::variant(const Random& random, std::span<const std::string> other_names,
                               Outcomes& outcomes) const {
  std::array<std::optional<Random>, kTransforms.size()> streams;
  for (size_t i = 0; i < kTransforms.size(); ++i) {
    outcomes[i] = Outcome::kNotTried;
    if (Random stream = random.with(kTransforms[i].name); stream.chance(options_.probabilities[i])) {
      streams[i] = stream;
      outcomes[i] = Outcome::kDeclined;
    }
  }
  const auto run_stage = [&](auto stage, auto& subject) {
    for (size_t i = 0; i < kTransforms.size(); ++i) {
      const auto apply = kTransforms[i].*stage;
      if (streams[i] && apply != nullptr && apply(subject, *streams[i])) outcomes[i] = Outcome::kFired;
    }
  };

  std::string text;
  if (program_) {
    Draft draft(*program_, other_names);
    run_stage(&Transform::on_draft, draft);
    Listing listing = draft.listing();
    run_stage(&Transform::on_listing, listing);
    text = listing.render();
  } else {
    text = code_;
  }
  run_stage(&Transform::on_text, text);
  return text;
}

void Augmenter::add_variant(std::vector<std::string>& texts, const Random& random,
                            std::span<const std::string> other_names, Tally& tally) const {
  constexpr int kTries = 6;
  constexpr ptrdiff_t kMostCompared = 256;
  const auto earlier = std::span(texts).first(std::min(std::ssize(texts), kMostCompared));
  Outcomes outcomes{};
  std::string text;
  for (int attempt = 0; attempt < kTries; ++attempt) {
    text = variant(random.with(attempt), other_names, outcomes);
    if (std::ranges::find(earlier, text) == earlier.end()) break;
  }
  texts.push_back(std::move(text));
  for (size_t i = 0; i < kTransforms.size(); ++i) {
    if (outcomes[i] == Outcome::kNotTried) continue;
    ++tally[std::string(kTransforms[i].name) + (outcomes[i] == Outcome::kFired ? ".fired" : ".declined")];
  }
}

void NamePool::add(std::string_view code, std::string_view language, const AugmentOptions& options) {
  ++programs_;
  bytes_ += code.size();
  constexpr size_t kLargestLender = 128 << 10;
  if (code.size() > kLargestLender) return;
  const Augmenter lender(code, language, options);
  if (!lender.is_damaged()) std::ranges::move(lender.variable_names(), std::back_inserter(names_));
}

void NamePool::add(NamePool other) {
  programs_ += other.programs_;
  bytes_ += other.bytes_;
  std::ranges::move(other.names_, std::back_inserter(names_));
}

bool NamePool::is_full() const {
  constexpr size_t kMostBytes = 4 << 20;
  return programs_ >= kPrograms || bytes_ >= kMostBytes;
}

std::string describe_transform_counts(const AugmentOptions& options, const Tally& tally) {
  std::string text;
  for (size_t i = 0; i < kTransforms.size(); ++i) {
    if (options.probabilities[i] == 0) continue;
    const std::string name(kTransforms[i].name);
    const int64_t fired = count_of(tally, name + ".fired");
    text +=
        fmt::format("{}{} {}/{}", text.empty() ? "" : ", ", name, fired, fired + count_of(tally, name + ".declined"));
  }
  return text;
}

void count_example(const Augmenter& augmenter, std::string_view language, Tally& tally) {
  ++tally["augmented"];
  if (augmenter.is_damaged()) ++tally["damaged"];
  if (augmenter.fault().empty()) return;
  ++tally[augmenter.has_grammar() ? "unparsed" : std::string(kNoGrammar) + printable(lower_case(language), 40)];
}

std::vector<std::string> describe_unparsed(const Tally& tally) {
  std::vector<std::string> lines;
  const auto add = [&](int64_t count, std::string_view reason) {
    lines.push_back(fmt::format("{} of {} examples {}, and got only the transforms on text", count,
                                count_of(tally, "augmented"), reason));
  };
  constexpr size_t kMostLines = 20;
  if (const int64_t unparsed = count_of(tally, "unparsed"); unparsed > 0) add(unparsed, "did not parse");
  if (const int64_t damaged = count_of(tally, "damaged"); damaged > 0) {
    lines.push_back(fmt::format(
        "{} of {} examples did not parse in full; near their errors, the transforms that keep behaviour declined",
        damaged, count_of(tally, "augmented")));
  }
  for (const auto& [key, count] : tally) {
    if (!key.starts_with(kNoGrammar) || lines.size() == kMostLines) continue;
    add(count, fmt::format("are in {}, for which there is no grammar", key.substr(kNoGrammar.size())));
  }
  return lines;
}

}  // namespace cognate::augment
