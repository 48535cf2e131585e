#pragma once

namespace cognate::cli {

constexpr int kFailure = 1;
constexpr int kBadInput = 2;
constexpr int kNewClones = 3;

/// Gives the exit status, or throws what the command threw.
int run_program(int argc, char** argv);

}  // namespace cognate::cli
