#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "hub/environment.h"

namespace cognate::hub {

struct Response {
  long status = 0;
  std::string failure;                         // why no whole response came; else empty
  bool unreachable = false;                    // no connection was made, or none that can be trusted
  std::map<std::string, std::string> headers;  // of the last response, by lower-case name

  std::string header(const std::string& name) const { return headers.contains(name) ? headers.at(name) : ""; }
  /// Whether trying again may help.
  bool is_passing_fault() const { return !failure.empty() || status >= 500 || status == 408 || status == 429; }
  std::string describe() const { return failure.empty() ? "HTTP status " + std::to_string(status) : failure; }
};

// The token goes to the origin of `url`, and never to another that it redirects to.

/// Follows redirects, except one that already describes the file.
Response head(const Environment& environment, const std::string& url);

/// Asks for the content from byte `start`. `take` gets each part of it with its place in the file.
Response get(const Environment& environment, const std::string& url, uint64_t start,
             const std::function<void(uint64_t, std::string_view)>& take);

}  // namespace cognate::hub
