#pragma once

#include <string>

#include "base/error.h"

namespace cognate::test {

/// The message of the InputError that `action` throws, or "(accepted)".
template <typename Action>
std::string refusal(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(accepted)";
}

}  // namespace cognate::test
