#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "hub/environment.h"

namespace cognate::hub {

struct RemoteFile {
  std::string url;
  std::string subject;  // what messages call it
  std::optional<uint64_t> size;
};

/// Makes `blob` appear whole. Any number of processes may do so at once, with or without a lock.
void download(const Environment& environment, const RemoteFile& remote, const fs::path& blob);

}  // namespace cognate::hub
