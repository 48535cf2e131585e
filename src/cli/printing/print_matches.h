#pragma once

#include <span>

#include "infer/matches.h"

namespace cognate::cli {

/// One array, with a line for each match.
void print_json(std::span<const infer::Match> matches);
void print_table(std::span<const infer::Match> matches);

}  // namespace cognate::cli
