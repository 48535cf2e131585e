#pragma once

#include <array>
#include <string_view>

namespace cognate::metrics {

/// What stands before a score's name, with an underscore, when it is a baseline's.
constexpr std::array<std::string_view, 3> kBaselines{"tfidf", "ngram", "majority"};

}  // namespace cognate::metrics
