#pragma once

// For the baseline that names a placeholder after the known one which is used most alike.

#include "metrics/terms.h"

namespace cognate::metrics {

/// The runs of up to three tokens before and after each use of the placeholder, as words.
std::string describe_context(std::string_view code, std::string_view placeholder);
/// The words of such a description.
extern const Terms kContextTerms;

}  // namespace cognate::metrics
