#include <algorithm>
#include <stdexcept>

#include "models/family.h"

namespace cognate::models {

using MakeFamily = Family();
MakeFamily transformer_family, lstm_family, bert_family;

namespace {

const std::vector<Family>& all_families() {
  static const std::vector<Family> families{transformer_family(), lstm_family(), bert_family()};
  return families;
}

}  // namespace

const Family& family_named(std::string_view name) {
  const auto found = std::ranges::find(all_families(), name, &Family::name);
  if (found == all_families().end()) throw std::logic_error("no kind of encoder is called " + std::string(name));
  return *found;
}

std::vector<std::string> family_names(const std::function<bool(const Family&)>& holds) {
  std::vector<std::string> names;
  for (const Family& family : all_families()) {
    if (!holds || holds(family)) names.emplace_back(family.name);
  }
  return names;
}

}  // namespace cognate::models
