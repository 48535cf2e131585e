#pragma once

#include <optional>
#include <span>

#include "data/store/record.h"
#include "metrics/tfidf.h"

namespace cognate::tasks {

/// Guesses a type from a name alone, by counting. It refers to the records that it learns from.
class TypeBaseline {
 public:
  using Guesses = std::vector<std::string_view>;  // the best first
  static constexpr size_t kGuesses = 5;

  explicit TypeBaseline(std::span<const data::Record> known);

  /// Takes one of those records out, with -1, or puts it back.
  void count(const data::Record& record, int64_t times);
  /// The commonest types of all.
  Guesses majority() const { return commonest(all_); }
  /// The commonest types of this name, or of the nearest by TF-IDF; and then `others`.
  Guesses by_name(const std::string& name, const Guesses& others) const;

 private:
  using Counts = std::map<std::string_view, int64_t>;
  static Guesses commonest(const Counts& counts);

  std::map<std::string_view, size_t> places_;  // of each name in `by_name_` and in the index
  std::vector<Counts> by_name_;
  Counts all_;
  std::optional<metrics::TfIdf> index_;
};

}  // namespace cognate::tasks
