#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cognate::data {

/// One example as the corpus holds it. Its fields are `code` or `variants`, and any of `language`, `name`, `docstring`,
/// `label`, `index`, `repository` and `path` (within that repository). It also has the columns that its task asks for,
/// and a reader or a task may add others; records with the same `group` are held out together.
struct Record {
  /// Its place among the corpus's records, from 0.
  uint64_t id = 0;
  /// The place of its `Source` among the corpus's.
  uint64_t source = 0;
  std::string file;
  int64_t line = 0;
  std::map<std::string, std::vector<std::string>, std::less<>> fields;

  /// Empty if the field is absent.
  std::span<const std::string> values(std::string_view name) const;
  std::string_view text(std::string_view name) const;

  /// Its variants if it has some, else its code.
  std::span<const std::string> programs() const;
  /// The same for records that hold the same programs.
  uint64_t programs_hash() const;
};

}  // namespace cognate::data
