#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "augment/program.h"
#include "augment/transforms.h"
#include "base/options.h"
#include "base/random.h"
#include "base/tally.h"

namespace cognate::augment {

struct AugmentOptions {
  AugmentOptions();
  void declare(Section section);

  /// For each of kTransforms, the chance that it is tried on a variant.
  std::array<double, kTransforms.size()> probabilities{};
};

/// Makes variants of one piece of code, which it parses once. It refers to `code` and `options`.
class Augmenter {
 public:
  /// With no language, or code that does not parse, only the transforms on text apply.
  Augmenter(std::string_view code, const syntax::Language* language, const AugmentOptions& options);

  bool parsed() const { return program_.has_value(); }
  /// Counts each transform that was tried, under "<name>.fired" or "<name>.declined".
  /// `other_names` come from `variable_names` of other programs.
  std::string variant(const Random& random, std::span<const std::string> other_names, Tally& tally) const;
  /// Those of its local variables that are plain ASCII words.
  std::vector<std::string> variable_names() const;

 private:
  std::string_view code_;
  const AugmentOptions& options_;
  std::optional<Program> program_;
};

/// "reformat 90/100, ...": how often each transform that is switched on fired, of the times that it was tried.
std::string describe_transform_counts(const AugmentOptions& options, const Tally& tally);

}  // namespace cognate::augment
