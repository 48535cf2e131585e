#include "metrics/name_contexts.h"

#include <algorithm>
#include <cmath>

#include "base/hash.h"
#include "syntax/language.h"
#include "syntax/placeholder.h"

namespace cognate::metrics {
namespace {

std::vector<uint64_t> context_terms(std::string_view description) {
  std::vector<uint64_t> terms;
  for (const std::string_view word : syntax::split_list(description)) terms.push_back(hash_bytes(word));
  return terms;
}

}  // namespace

std::string describe_context(std::string_view code, std::string_view placeholder) {
  constexpr int64_t kReach = 3;
  const std::vector<std::string_view> tokens = syntax::words_and_signs(code);
  std::string description(placeholder.substr(0, placeholder.find('_')));
  for (int64_t use = 0; use < std::ssize(tokens); ++use) {
    if (tokens[use] != placeholder) continue;
    for (const int64_t direction : {-1, 1}) {
      std::string run = direction < 0 ? " <" : " >";
      for (int64_t at = use + direction; at >= 0 && at < std::ssize(tokens) && std::abs(at - use) <= kReach;
           at += direction)
        description += run.append(syntax::is_placeholder(tokens[at]) ? "_" : tokens[at]);
    }
  }
  return description;
}

const Terms kContextTerms{context_terms,
                          [](int64_t holders, int64_t documents) { return kSubtokens.rarity(holders, documents); }};

}  // namespace cognate::metrics
