#include <algorithm>
#include <deque>
#include <stdexcept>

#include "models/family.h"

namespace cognate::models {

COGNATE_LIST_FAMILY(transformer_family);
COGNATE_LIST_FAMILY(lstm_family);
COGNATE_LIST_FAMILY(bert_family);
COGNATE_LIST_FAMILY(modernbert_family);
COGNATE_LIST_FAMILY(nomic_bert_family);
COGNATE_LIST_FAMILY(llama_family);
COGNATE_LIST_FAMILY(qwen2_family);
COGNATE_LIST_FAMILY(qwen3_family);
COGNATE_LIST_FAMILY(xlm_family);

namespace {

std::deque<Family>& listed_families() {
  static std::deque<Family> families;
  return families;
}

}  // namespace

bool list_family(Family family) {
  listed_families().push_back(std::move(family));
  return true;
}

std::vector<const Family*> all_families() {
  std::vector<const Family*> all;
  for (const Family& family : listed_families()) all.push_back(&family);
  return all;
}

const Family& family_named(std::string_view name) {
  const auto found = std::ranges::find(listed_families(), name, &Family::name);
  if (found == listed_families().end()) throw std::logic_error("no kind of encoder is called " + std::string(name));
  return *found;
}

std::vector<std::string> family_names() {
  std::vector<std::string> names;
  for (const Family& family : listed_families()) names.emplace_back(family.name);
  return names;
}

}  // namespace cognate::models
