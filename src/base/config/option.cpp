#include "base/config/option.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "base/config/yaml.h"
#include "base/memory.h"
#include "base/process/variables.h"
#include "base/text.h"

namespace cognate {
namespace {

template <typename... Cases>
struct Overloads : Cases... {
  using Cases::operator()...;
};

template <typename Number>
std::optional<Number> parse_whole_text(std::string text) {
  std::erase(text, '_');
  if (text.starts_with('+')) text.erase(0, 1);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::optional<double> parse_real(const std::string& text) {
  const auto number = parse_whole_text<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

/// Also takes 1e5 and 100.0.
std::optional<int64_t> parse_integer(const std::string& text) {
  if (const auto exact = parse_whole_text<int64_t>(text)) return exact;
  const auto real = parse_real(text);
  if (!real || *real != std::floor(*real) || std::abs(*real) > 0x1p53) return std::nullopt;
  return static_cast<int64_t>(*real);
}

std::optional<bool> parse_boolean(const std::string& word) {
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  return std::nullopt;
}

std::string absolute_path(std::string text) {
  text = expand_home(std::move(text));
  while (text.starts_with("./") && text.size() > 2 && text[2] != '/') text.erase(0, 2);
  return std::filesystem::absolute(text).string();
}

/// The shortest text that reads back exactly. It has a point, without which YAML 1.1 readers take 1e-06 for a string.
std::string show_real(double number) {
  std::string text = fmt::format("{}", number);
  if (text.find('.') == std::string::npos) text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

}  // namespace

Option::Option(std::string key, Field field, std::string help)
    : key_(std::move(key)), field_(field), help_(std::move(help)) {
  std::visit([this](auto* place) { restore_default_ = [place, initial = *place] { *place = initial; }; }, field_);
}

Option& Option::range(double least, double most) {
  least_ = least;
  most_ = most;
  return *this;
}

Option& Option::above_least() {
  above_least_ = true;
  return *this;
}

Option& Option::below_most() {
  below_most_ = true;
  return *this;
}

Option& Option::choices(std::vector<std::string> names) {
  choices_ = std::move(names);
  return *this;
}

Option& Option::bytes() {
  bytes_ = true;
  return *this;
}

Option& Option::all_or_none() {
  all_or_none_ = true;
  return *this;
}

Option& Option::path() {
  path_ = true;
  return *this;
}

Option& Option::fixed() {
  fixed_ = true;
  return *this;
}

Option& Option::only_for(const std::string& key, std::vector<std::string> values) {
  condition_key_ = sibling(key);
  condition_values_ = std::move(values);
  return *this;
}

Option& Option::instead_of(const std::string& key) {
  alternative_key_ = sibling(key);
  return *this;
}

std::string Option::sibling(const std::string& name) const { return key_.substr(0, key_.find('.') + 1) + name; }

bool Option::in_range(double number) const {
  return (above_least_ ? number > least_ : number >= least_) && (below_most_ ? number < most_ : number <= most_);
}

std::optional<int64_t> Option::parse_count(const std::string& word) const {
  if (const auto all = parse_boolean(word); all && all_or_none_) return *all ? static_cast<int64_t>(most_) : 0;
  return bytes_ ? parse_bytes(word) : parse_integer(word);
}

std::string Option::show_count(int64_t count) const {
  if (all_or_none_ && (count == 0 || count == static_cast<int64_t>(most_))) return count == 0 ? "false" : "true";
  if (bytes_ && count % 1'000'000 == 0) return yaml_string(fmt::format("{}GB", static_cast<double>(count) / 1e9));
  return std::to_string(count);
}

std::string Option::expectation() const {
  if (bytes_) return "auto or a size with its unit, such as 11GB, 800MB or 1.5GiB";
  if (all_or_none_) return "auto, true, false or a whole number";
  const auto number = [this](std::string kind) {
    if (least_ == most_) return fmt::format("{}", least_);
    if (!above_least_ && !below_most_ && std::isfinite(most_)) {
      return fmt::format("{} from {} to {}", kind, least_, most_);
    }
    if (std::isfinite(least_)) kind += fmt::format(" {} {}", above_least_ ? "above" : "of at least", least_);
    if (std::isfinite(most_)) kind += fmt::format(" and {} {}", below_most_ ? "below" : "at most", most_);
    return kind;
  };
  return std::visit(
      Overloads{
          [](bool*) -> std::string { return "true or false"; },
          [&](int64_t*) { return number("a whole number"); },
          [&](double*) { return number("a number"); },
          [&](std::optional<int64_t>*) { return "auto or " + number("a whole number"); },
          [&](std::optional<double>*) { return "auto or " + number("a number"); },
          [&](std::string*) { return choices_.empty() ? (path_ ? "a path" : "text") : list_alternatives(choices_); },
          [&](std::vector<std::string>*) -> std::string {
            if (!choices_.empty()) return "a list of " + list_alternatives(choices_);
            return path_ ? "a path or a list of paths" : "a name or a list of names";
          },
          [&](std::vector<double>*) { return number("a list of numbers"); },
      },
      field_);
}

std::string Option::value() const {
  return std::visit(
      Overloads{
          [](bool* flag) -> std::string { return *flag ? "true" : "false"; },
          [](int64_t* number) { return std::to_string(*number); },
          [](double* number) { return show_real(*number); },
          [&](std::optional<int64_t>* number) { return *number ? show_count(**number) : yaml_string("auto"); },
          [](std::optional<double>* number) { return *number ? show_real(**number) : yaml_string("auto"); },
          [](std::string* text) { return text->empty() ? "null" : yaml_string(*text); },
          [](std::vector<std::string>* items) {
            std::string list;
            for (const std::string& item : *items) list += (list.empty() ? "" : ", ") + yaml_string(item);
            return "[" + list + "]";
          },
          [](std::vector<double>* numbers) {
            std::string list;
            for (const double number : *numbers) list += (list.empty() ? "" : ", ") + show_real(number);
            return "[" + list + "]";
          },
      },
      field_);
}

bool Option::assign(const std::vector<std::string>& items) {
  if (std::ranges::any_of(items, &std::string::empty)) return false;
  const auto resolve = [this](const std::string& item) {
    return path_ && !item.starts_with("hf:") ? absolute_path(item) : item;
  };
  const std::string word = items.empty() ? "" : lower_case(items.front());
  const auto store = [this](auto* place, auto parsed) {
    if (!parsed || !in_range(static_cast<double>(*parsed))) return false;
    const auto value = *parsed;
    *place = value;
    return true;
  };
  const auto store_or_auto = [&](auto* place, auto parsed) {
    if (word == "auto") place->reset();
    return word == "auto" || store(place, parsed);
  };
  return std::visit(
      Overloads{
          [&](bool* flag) { return store(flag, parse_boolean(word)); },
          [&](int64_t* number) { return store(number, parse_integer(word)); },
          [&](double* number) { return store(number, parse_real(word)); },
          [&](std::optional<int64_t>* number) { return store_or_auto(number, parse_count(word)); },
          [&](std::optional<double>* number) { return store_or_auto(number, parse_real(word)); },
          [&](std::string* text) {
            if (!choices_.empty() && std::ranges::find(choices_, word) == choices_.end()) return false;
            *text = choices_.empty() ? resolve(items.front()) : word;
            return true;
          },
          [&](std::vector<std::string>* list) {
            list->clear();
            for (const std::string& item : items) list->push_back(resolve(item));
            const auto is_choice = [&](const std::string& item) { return std::ranges::count(choices_, item) > 0; };
            return choices_.empty() || std::ranges::all_of(items, is_choice);
          },
          [&](std::vector<double>* list) {
            list->clear();
            return std::ranges::all_of(
                items, [&](const std::string& item) { return store(&list->emplace_back(), parse_real(item)); });
          },
      },
      field_);
}

}  // namespace cognate
