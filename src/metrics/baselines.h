#pragma once

#include <array>
#include <string_view>

namespace cognate::metrics {

/// What stands before a score's name, with an underscore, when it is a baseline's.
constexpr std::array<std::string_view, 4> kBaselines{"tfidf", "bm25", "ngram", "majority"};

}  // namespace cognate::metrics
