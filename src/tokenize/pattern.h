#pragma once

#include <memory>
#include <optional>
#include <string_view>

namespace cognate::tokenize {

/// A regular expression with Unicode classes, compiled by PCRE2. Thread-safe.
class Pattern {
 public:
  /// Throws std::invalid_argument if PCRE2 refuses it.
  explicit Pattern(std::string_view expression);

  /// The first match from byte `from` on, as a part of `text`, which must be valid UTF-8.
  std::optional<std::string_view> find(std::string_view text, size_t from = 0) const;

 private:
  std::shared_ptr<void> code_;
};

}  // namespace cognate::tokenize
