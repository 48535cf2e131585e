#pragma once

#include <spdlog/fmt/fmt.h>

#include <utility>

#include "cognate/error.h"

namespace cognate {

/// Bad usage, config or input, which the user can mend; exit status 2. Say where, what came, and what to do.
class InputError : public BadInput {
 public:
  template <typename... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : BadInput(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace cognate
