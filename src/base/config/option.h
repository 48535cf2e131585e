#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace cognate {

/// One config key, bound to the field that holds its value. The field's initial value is the default.
class Option {
 public:
  /// An empty optional is written `auto`; an empty string is written `null`.
  using Field = std::variant<bool*, int64_t*, double*, std::string*, std::optional<int64_t>*, std::optional<double>*,
                             std::vector<std::string>*, std::vector<double>*>;

  Option(std::string key, Field field, std::string help);

  /// Both bounds are allowed values.
  Option& range(double least, double most = std::numeric_limits<double>::infinity());
  /// Makes the lower or upper bound itself a refused value.
  Option& above_least();
  Option& below_most();
  Option& choices(std::vector<std::string> names);
  /// A number of bytes, which may be written with a unit.
  Option& bytes();
  /// A count that may also be written `false`, for 0, or `true`, for the upper bound.
  Option& all_or_none();
  /// The value names files: it becomes absolute, so that a run resumes from any working folder. An address
  /// `hf:...` stays as it is.
  Option& path();
  /// `resume` refuses to change it.
  Option& fixed();
  /// Giving it is an error unless `key`, in the same section, has one of these values.
  Option& only_for(const std::string& key, std::vector<std::string> values);
  /// Giving both is an error, except that `--set` of one drops the other's value from the file.
  Option& instead_of(const std::string& key);

  const std::string& key() const { return key_; }
  const std::string& help() const { return help_; }
  bool is_list() const {
    return std::holds_alternative<std::vector<std::string>*>(field_) ||
           std::holds_alternative<std::vector<double>*>(field_);
  }
  bool is_fixed() const { return fixed_; }
  bool is_path() const { return path_; }
  bool is_auto() const { return value() == "\"auto\""; }
  /// What it takes, in words: "a whole number from 1 to 8".
  std::string expectation() const;
  /// The current value, as YAML.
  std::string value() const;
  /// Stores the value written as `items`, which has one item unless this is a list. False if it is not allowed.
  bool assign(const std::vector<std::string>& items);
  void restore_default() { restore_default_(); }

 private:
  friend class Options;

  std::string sibling(const std::string& name) const;
  bool in_range(double number) const;
  std::optional<int64_t> parse_count(const std::string& word) const;
  std::string show_count(int64_t count) const;

  std::string key_;
  Field field_;
  std::string help_;
  std::function<void()> restore_default_;
  double least_ = -std::numeric_limits<double>::infinity();
  double most_ = std::numeric_limits<double>::infinity();
  bool above_least_ = false;
  bool below_most_ = false;
  bool path_ = false;
  bool bytes_ = false;
  bool all_or_none_ = false;
  bool fixed_ = false;
  std::vector<std::string> choices_;
  std::string condition_key_;
  std::vector<std::string> condition_values_;
  std::string alternative_key_;
};

}  // namespace cognate
