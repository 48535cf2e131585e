#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace cognate::tasks {

/// The white space to put before each token of JavaScript or TypeScript: nothing, a space, or line breaks and a space.
/// It follows js-beautify, on whose output ContraCode's models were trained, and needs no program that parses.
std::vector<std::string_view> lay_out_tokens(std::span<const std::string_view> tokens);

}  // namespace cognate::tasks
