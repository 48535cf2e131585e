// The part of Options that reads YAML.

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/config/options.h"
#include "base/config/yaml.h"
#include "base/error.h"
#include "base/text.h"

namespace cognate {

class Options::Reader {
 public:
  explicit Reader(Options& table) : table_(table) {}

  /// Takes the value of `key`, which is empty for the whole document.
  void take(const std::string& key, const YAML::Node& node, const Place& place) {
    if (Option* option = table_.find(key)) {
      take_value(*option, node, place);
    } else if (!key.empty() && !is_section(key)) {
      take_unknown(key, node, place);
    } else if (node.IsMap()) {
      take_members(key, node, place);
    } else if (node.IsNull() && place.command_line) {
      for (const Option& member : table_.all()) {
        if (member.key().starts_with(key + ".")) take(member.key(), node, place);
      }
    } else if (!node.IsNull()) {
      problem(place, fmt::format("{} must hold keys with values, as in `{}: value`, but is {}",
                                 key.empty() ? "the file" : key, first_member(key), describe(node)));
    }
  }

 private:
  void take_members(const std::string& key, const YAML::Node& map, const Place& place) {
    constexpr size_t kMostProblems = 200;
    for (const auto& member : map) {
      if (table_.problems_.size() >= kMostProblems) return;
      Place at = place;
      if (!place.command_line) at.line = member.first.Mark().line + 1;
      if (!member.first.IsScalar() || member.first.Scalar().empty()) {
        problem(at, "a key must be a name");
        continue;
      }
      const std::string full = (key.empty() ? "" : key + ".") + member.first.Scalar();
      if (const auto [first, fresh] = seen_.emplace(full, at.line); fresh) {
        take(full, member.second, at);
      } else {
        problem(at, fmt::format("{} is given twice, first on line {}; keep one", printable(full), first->second));
      }
    }
  }

  void take_value(Option& option, const YAML::Node& node, const Place& place) {
    const std::string& key = option.key();
    if (node.IsNull()) {
      option.restore_default();
      table_.places_.erase(key);
      return;
    }
    table_.places_[key] = place;
    std::vector<std::string> items;
    if (node.IsScalar()) items.push_back(bytes_of_scalar(node));
    const bool list = node.IsSequence() && option.is_list();
    if (list) {
      for (const YAML::Node& item : node) items.push_back(item.IsScalar() ? bytes_of_scalar(item) : "");
    }
    if ((node.IsScalar() || list) && option.assign(items)) return;
    table_.report(key, fmt::format("{} is {}; it takes {}", key, describe(node), option.expectation()));
  }

  void take_unknown(const std::string& key, const YAML::Node& node, const Place& place) {
    const auto last_part = [](const std::string& name) { return name.substr(name.rfind('.') + 1); };
    const std::string section = key.substr(0, key.rfind('.') + 1);
    std::vector<std::string> everything;
    std::vector<std::string> neighbours;
    std::vector<std::string> same_name;  // the right name in the wrong section
    for (const Option& option : table_.all()) {
      const std::string& known = option.key();
      everything.push_back(known);
      if (known.starts_with(section)) neighbours.push_back(known.substr(0, known.find('.', section.size())));
      if (last_part(known) == last_part(key) && !node.IsMap()) same_name.push_back(known);
    }
    const auto& candidates = !same_name.empty() ? same_name : !neighbours.empty() ? neighbours : everything;
    problem(place, fmt::format("unknown key {}; did you mean {}?", printable(key), nearest_name(key, candidates)));
  }

  bool is_section(const std::string& key) const {
    return std::ranges::any_of(table_.all(), [&](const Option& o) { return o.key().starts_with(key + "."); });
  }

  std::string first_member(const std::string& section) const {
    const std::string prefix = section.empty() ? "" : section + ".";
    const auto member =
        std::ranges::find_if(table_.all(), [&](const Option& o) { return o.key().starts_with(prefix); });
    return member->key().substr(prefix.size());
  }

  static std::string describe(const YAML::Node& node) {
    if (!node.IsScalar()) return node.IsMap() ? "a mapping" : "a list";
    return node.Scalar().empty() ? "empty" : printable(node.Scalar(), 60);
  }

  void problem(const Place& place, std::string message) { table_.problems_.push_back({place, std::move(message)}); }

  Options& table_;
  std::map<std::string, int> seen_;
};

void Options::read(const std::string& text, const std::string& source) {
  source_ = source;
  std::vector<YAML::Node> documents;
  try {
    std::string decoded = decode_text(text);
    if (decoded.find('\n') == std::string::npos) std::ranges::replace(decoded, '\r', '\n');
    documents = load_yaml(decoded);
  } catch (const YAML::Exception& error) {
    throw InputError(
        "{}:{}: not valid YAML: {}; check the brackets and quotes, and indent with spaces, not tabs or no-break spaces",
        printable(source), error.mark.line + 1, printable(error.msg));
  }
  Reader reader(*this);
  for (const YAML::Node& document : documents) reader.take("", document, {source, document.Mark().line + 1});
}

void Options::set(const std::string& assignment) {
  const Place place{.source = "--set " + assignment, .command_line = true};
  const size_t equals = assignment.find('=');
  if (equals == std::string::npos || equals == 0) {
    problems_.push_back({place, "expected key=value, such as train.steps=100"});
    return;
  }
  const std::string key = assignment.substr(0, equals);
  const std::string value = assignment.substr(equals + 1);
  try {
    // Anything but a list, a mapping, a quoted string or null is taken as typed, so a path may hold `: ` or ` #`.
    const bool yaml = value == "null" || value.find_first_of("[{\"'") == 0 || value.starts_with("!!binary ");
    Reader(*this).take(key, yaml ? load_yaml(value).at(0) : YAML::Node(value), place);
  } catch (const YAML::Exception& error) {
    problems_.push_back(
        {place, fmt::format("not valid YAML: {}; check the brackets and quotes", printable(error.msg))});
  }
}

}  // namespace cognate
