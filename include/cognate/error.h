#pragma once

#include <stdexcept>

namespace cognate {

/// A fault in a config, an argument or a file, which the caller can mend. The message says where it is and what to do.
/// Other failures are plain std::runtime_error.
class BadInput : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace cognate
