#pragma once

#include <array>
#include <string_view>

namespace cognate::metrics {

/// What stands before a score's name, with an underscore, when it is a baseline's.
constexpr std::array<std::string_view, 6> kBaselines{"tfidf", "bm25", "ngram", "copy", "commonest", "majority"};

}  // namespace cognate::metrics
