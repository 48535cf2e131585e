#pragma once

#include <spdlog/fmt/fmt.h>

#include <stdexcept>
#include <utility>

namespace cognate {

/// Bad usage, config or input, which the user can mend; exit status 2. Say where, what came, and what to do.
class InputError : public std::runtime_error {
 public:
  template <typename... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace cognate
