#pragma once

#include <string>

#include "base/files.h"

namespace cognate::hub {

/// What the HF_* variables say, as Hugging Face's own client reads them.
struct Environment {
  Environment();

  fs::path cache;
  std::string endpoint;  // with no final slash
  std::string token;
  std::string certificates;  // a file, or empty for libcurl's own
  bool offline;
  bool show_progress;
  long lookup_seconds;
  long stall_seconds;
  double retry_seconds;  // the first wait after a failed request
};

}  // namespace cognate::hub
