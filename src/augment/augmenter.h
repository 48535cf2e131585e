#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "augment/grammars.h"
#include "augment/transforms.h"
#include "base/config/options.h"
#include "base/random.h"
#include "base/tally.h"

namespace cognate::augment {

struct Program;

struct AugmentOptions {
  AugmentOptions();
  void declare(Section section);
  /// Switches on only these, each written `name` or `name=probability`. An unknown one is an InputError.
  void select(const std::vector<std::string>& transforms);
  /// Switches off the transforms that can change behaviour.
  void keep_behaviour();
  double probability_of(std::string_view transform) const { return probabilities.at(place_of(transform)); }
  double& probability_of(std::string_view transform) { return probabilities.at(place_of(transform)); }
  static size_t place_of(std::string_view transform);

  /// For each of kTransforms, the chance that it is tried on a variant.
  std::array<double, kTransforms.size()> probabilities{};
  Grammars grammars = Grammars::kAll;  // no key sets it
};

/// Makes variants of one piece of code, which it parses once. It refers to `code` and `options`.
class Augmenter {
 public:
  /// An empty `language` is guessed. With no grammar, or code in which errors leave no function, only the transforms on
  /// text apply.
  Augmenter(std::string_view code, std::string_view language, const AugmentOptions& options);
  ~Augmenter();

  /// Why the code was not parsed; empty if it was.
  const std::string& fault() const { return fault_; }
  /// Whether it was parsed around errors, near which the transforms that keep behaviour decline.
  bool is_damaged() const;
  bool has_grammar() const { return has_grammar_; }

  /// Adds a variant to `texts` that differs from those there, if a few tries find one. `other_names` come from a
  /// `NamePool`. Counts each transform that was tried, under "<name>.fired" or "<name>.declined".
  void add_variant(std::vector<std::string>& texts, const Random& random, std::span<const std::string> other_names,
                   Tally& tally) const;
  /// The code, and then `count` variants.
  std::vector<std::string> with_variants(int64_t count, const Random& random, std::span<const std::string> other_names,
                                         Tally& tally) const;
  /// Those of its local variables that any language could have.
  std::vector<std::string> variable_names() const;

 private:
  enum class Outcome : uint8_t { kNotTried, kDeclined, kFired };
  using Outcomes = std::array<Outcome, kTransforms.size()>;
  std::string variant(const Random& random, std::span<const std::string> other_names, Outcomes& outcomes) const;

  std::string_view code_;
  const AugmentOptions& options_;
  std::unique_ptr<const Program> program_;
  std::string fault_;
  bool has_grammar_ = true;
};

/// Names for transforms to borrow, from a sample of a corpus.
class NamePool {
 public:
  static constexpr size_t kPrograms = 2000;

  void add(std::string_view code, std::string_view language, const AugmentOptions& options = {});
  /// The same for a pool that was filled elsewhere, such as on another thread.
  void add(NamePool other);
  bool is_full() const;
  std::span<const std::string> names() const { return names_; }

 private:
  std::vector<std::string> names_;
  size_t programs_ = 0;
  size_t bytes_ = 0;
};

/// "reformat 90/100, ...": how often each transform that is switched on fired, of the times that it was tried.
std::string describe_transform_counts(const AugmentOptions& options, const Tally& tally);

/// Counts an example under "augmented", and why it was not parsed.
void count_example(const Augmenter& augmenter, std::string_view language, Tally& tally);
/// What `count_example` found: lines for the code that did not parse, or only in part, and one for each language
/// without a grammar.
std::vector<std::string> describe_unparsed(const Tally& tally);

}  // namespace cognate::augment
