#include "base/config/options.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace cognate {
namespace {

/// "model" and "width" from "model.width"; the section is empty at the top level.
std::pair<std::string, std::string> split_key(const std::string& key) {
  const size_t dot = key.find('.');
  if (dot == std::string::npos) return {"", key};
  return {key.substr(0, dot), key.substr(dot + 1)};
}

std::string unquoted(std::string text) {
  std::erase(text, '"');
  return text;
}

}  // namespace

Option& Section::add(const std::string& name, Option::Field field, std::string help) {
  Option& option = table_->options_.emplace_back(prefix_ + name, field, std::move(help));
  return kinds_.empty() ? option : option.only_for("kind", kinds_);
}

Section Section::only_for_kinds(std::vector<std::string> kinds) const {
  Section narrowed = *this;
  narrowed.kinds_ = std::move(kinds);
  return narrowed;
}

void Section::check(const std::vector<std::string>& names, Check rule) {
  std::vector<std::string> keys;
  keys.reserve(names.size());
  for (const std::string& name : names) keys.push_back(prefix_ + name);
  if (!kinds_.empty()) keys.push_back(prefix_ + "kind");
  table_->rules_.push_back({std::move(keys), std::move(rule), kinds_});
}

Option* Options::find(const std::string& key) {
  const auto found = std::ranges::find(options_, key, &Option::key);
  return found == options_.end() ? nullptr : &*found;
}

const Option& Options::at(const std::string& key) const {
  const auto found = std::ranges::find(options_, key, &Option::key);
  if (found == options_.end()) throw std::logic_error("no option is declared as " + key);
  return *found;
}

bool Options::gave_any(const std::string& prefix) const {
  const auto next = places_.lower_bound(prefix);
  return next != places_.end() && next->first.starts_with(prefix);
}

const std::string* Options::exclusion(const Option& option) const {
  const auto found =
      std::ranges::find_if(excluded_, [&](const auto& one) { return option.key().starts_with(one.first); });
  return found == excluded_.end() ? nullptr : &found->second;
}

bool Options::applies(const Option& option) const {
  if (exclusion(option) != nullptr) return false;
  if (option.condition_key_.empty()) return true;
  return std::ranges::count(option.condition_values_, unquoted(at(option.condition_key_).value())) > 0;
}

void Options::report(const std::string& key, const std::string& message) {
  problems_.push_back({given(key) ? places_.at(key) : Place{.source = source_}, message});
  at_fault_.insert(key);
}

void Options::check_relations(Option& option) {
  const std::string& key = option.key();
  if (!given(key) || option.is_auto() || at_fault_.contains(key)) return;
  if (const std::string* because = exclusion(option)) {
    report(key, fmt::format("{0} does not apply {1}; remove it, or add --set {0}=null", key, *because));
  } else if (!applies(option) && !at_fault_.contains(option.condition_key_)) {
    report(key, fmt::format("{} does not apply when {} is {}; remove it, or add --set {}=null", key,
                            option.condition_key_, unquoted(at(option.condition_key_).value()), key));
  }
  const std::string& other = option.alternative_key_;
  if (!given(other) || at(other).is_auto() || option.value() == "false") return;
  if (places_.at(key).command_line == places_.at(other).command_line) {
    report(key, fmt::format("{} and {} are both given; keep one", key, other));
    return;
  }
  const std::string& dropped = places_.at(key).command_line ? other : key;
  find(dropped)->restore_default();
  places_.erase(dropped);
}

void Options::validate() {
  for (Option& option : options_) check_relations(option);
  for (const Rule& rule : rules_) {
    if (std::ranges::any_of(rule.keys, [&](const std::string& key) { return at_fault_.contains(key); })) continue;
    if (!rule.kinds.empty() && std::ranges::count(rule.kinds, unquoted(at(rule.keys.back()).value())) == 0) continue;
    const std::string message = rule.check();
    if (message.empty()) continue;
    const auto first_given = std::ranges::find_if(rule.keys, [&](const std::string& key) { return given(key); });
    report(first_given == rule.keys.end() ? rule.keys.front() : *first_given, message);
  }
  if (problems_.empty()) return;
  std::ranges::stable_sort(problems_, {},
                           [](const Problem& p) { return std::tuple(p.place.command_line, p.place.line); });
  std::string text;
  for (const auto& [place, message] : problems_) {
    text += fmt::format("{}{}{}: {}", text.empty() ? "" : "\n", printable(place.source),
                        place.line > 0 ? fmt::format(":{}", place.line) : "", message);
  }
  throw InputError("{}", text);
}

std::string Options::to_yaml() const {
  std::string text;
  std::string current;
  for (const Option& option : options_) {
    if (!applies(option)) continue;
    const auto [section, name] = split_key(option.key());
    if (section != current && !section.empty()) text += section + ":\n";
    current = section;
    text += fmt::format("{}{}: {}\n", section.empty() ? "" : "  ", name, option.value());
  }
  return text;
}

std::string Options::to_markdown() const {
  std::string text;
  std::string current = "(none)";
  for (const Option& option : options_) {
    const auto [section, name] = split_key(option.key());
    if (section != current) {
      text += fmt::format("\n### {}\n\n| Key | Default | Takes | Meaning |\n|---|---|---|---|\n",
                          section.empty() ? name : section);
    }
    current = section;
    std::string meaning = option.help();
    if (!option.condition_key_.empty()) {
      meaning +=
          fmt::format(" Only when `{}` is {}.", option.condition_key_, list_alternatives(option.condition_values_));
    }
    if (option.is_fixed()) meaning += " Fixed on resume.";
    text += fmt::format("| `{}` | `{}` | {} | {} |\n", option.key(), unquoted(option.value()), option.expectation(),
                        meaning);
  }
  return text;
}

}  // namespace cognate
