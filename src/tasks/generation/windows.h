#pragma once

#include <functional>

#include "augment/obfuscation.h"

namespace cognate::tasks {

/// Which part of obfuscated code a model must read to see a placeholder. Names are given by their places in `names`.
class NameWindows {
 public:
  /// Whether the model reads all of a text.
  using Fits = std::function<bool(std::string_view)>;

  /// `hidden` must outlive it. The model reads `max_length` tokens.
  NameWindows(const augment::Obfuscation& hidden, int64_t max_length, Fits fits);

  /// For each name, whether the model sees it in `window`, which is a part of the code.
  std::vector<bool> shown_in(std::string_view window) const;
  /// The code from a little before the name's first use.
  std::string_view around(size_t name) const;

 private:
  size_t end_of(const augment::Obfuscation::Use& use) const;

  const augment::Obfuscation& hidden_;
  std::string_view code_;
  size_t most_bytes_;  // that a model is taken to read
  Fits fits_;
  std::vector<std::string_view> words_;
  std::vector<size_t> firsts_;  // by name: where it first stands
};

}  // namespace cognate::tasks
