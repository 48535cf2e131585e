#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/config/option.h"

namespace cognate {

/// A table of config keys. A component declares its keys once, in a `declare(Section)` method of its options struct;
/// parsing, validation, the resolved config and the reference page all derive from that. The structs must outlive it.
class Options {
 public:
  /// Returns what is wrong, as a sentence that starts with a key; or nothing.
  using Check = std::function<std::string()>;

  class Section {
   public:
    Option& add(const std::string& name, Option::Field field, std::string help);
    /// A rule over several keys of this section. It is skipped if one of them is already at fault, and is reported at
    /// the first of them that the user gave.
    void check(const std::vector<std::string>& names, Check rule);
    /// The same section, but its keys and rules apply only when its key `kind` has one of these values.
    Section only_for_kinds(std::vector<std::string> kinds) const;

   private:
    friend class Options;
    Section(Options& table, std::string prefix) : table_(&table), prefix_(std::move(prefix)) {}
    Options* table_;
    std::string prefix_;
    std::vector<std::string> kinds_;  // empty for all
  };

  /// The empty name is the top level.
  Section section(const std::string& name) { return {*this, name.empty() ? "" : name + "."}; }

  /// Reads YAML or JSON text, which messages call `source`. Problems are kept for `validate`.
  void read(const std::string& text, const std::string& source);
  /// Applies `key=value`, as given to `--set`.
  void set(const std::string& assignment);
  /// Throws one InputError that lists every problem so far, and those of the rules between keys.
  void validate();

  /// The keys that start so do not apply, `because` of something in another section: "in pretraining".
  void exclude(const std::string& prefix, const std::string& because) { excluded_[prefix] = because; }
  /// Whether the user gave a key that starts so.
  bool gave_any(const std::string& prefix) const;
  /// Records a problem with `key`, at the place where the user gave it.
  void report(const std::string& key, const std::string& message);
  bool given(const std::string& key) const { return places_.contains(key); }
  /// Whether the key applies to the kinds chosen.
  bool applies(const Option& option) const;
  const std::deque<Option>& all() const { return options_; }
  const Option& at(const std::string& key) const;

  /// Every key that applies, with its current value.
  std::string to_yaml() const;
  /// A table of keys for each section, with the current values as defaults.
  std::string to_markdown() const;

 private:
  struct Place {
    std::string source;
    int line = 0;  // from 1; 0 for none
    bool command_line = false;
  };
  struct Problem {
    Place place;
    std::string message;
  };
  struct Rule {
    std::vector<std::string> keys;
    Check check;
    std::vector<std::string> kinds;  // if there are some, it applies only when its last key has one of them
  };
  class Reader;

  Option* find(const std::string& key);
  const std::string* exclusion(const Option& option) const;
  void check_relations(Option& option);

  std::deque<Option> options_;
  std::vector<Rule> rules_;
  std::string source_;
  std::map<std::string, Place> places_;
  std::map<std::string, std::string> excluded_;
  std::set<std::string> at_fault_;
  std::vector<Problem> problems_;
};

using Section = Options::Section;

}  // namespace cognate
