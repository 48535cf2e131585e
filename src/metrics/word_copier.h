#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace cognate::metrics {

/// Code, and the names that were taken out of it.
struct NamedProgram {
  std::string_view code;
  std::vector<std::string_view> names{};
};

/// A baseline that makes a name of a program's commonest words, other than keywords and placeholders. It takes as many,
/// up to four, as score best on the known programs.
class WordCopier {
 public:
  /// If it `learns`, a word's count is weighed by how often the known programs that hold it have it in a name.
  WordCopier(std::span<const NamedProgram> known, bool learns);

  /// If the program `is_known`, what was learnt from it is left out.
  std::string operator()(const NamedProgram& program, bool is_known) const;

 private:
  struct Seen {
    int64_t programs = 0;
    int64_t in_name = 0;
  };

  std::vector<std::string> ranked_words(const NamedProgram& program, bool is_known) const;

  bool learns_;
  std::unordered_map<std::string, Seen> seen_;
  double usual_share_ = 0;
  size_t count_ = 1;
};

}  // namespace cognate::metrics
