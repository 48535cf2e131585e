#pragma once

#include <memory>
#include <optional>
#include <string_view>

namespace cognate::tokenize {

/// A regular expression with Unicode classes, compiled by PCRE2. Thread-safe.
class Pattern {
 public:
  explicit Pattern(std::string_view expression);

  /// The first match, as a part of `text`, which must be valid UTF-8.
  std::optional<std::string_view> find(std::string_view text) const;

 private:
  std::shared_ptr<void> code_;
};

}  // namespace cognate::tokenize
