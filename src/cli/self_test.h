#pragma once

// The training runs of `cognate doctor`. Each is a process of its own, so that a crash or a hang is a finding too.

#include <functional>
#include <string>

namespace cognate::cli {

struct Finding {
  static constexpr const char* kPassed = "passed";
  static constexpr const char* kFailed = "failed";
  static constexpr const char* kSkipped = "skipped";

  std::string name;
  std::string status;
  std::string detail;
  std::string remedy{};
};

/// Trains tiny models for a few steps on the first GPU, or on the CPU in other ways, and compares each with the CPU's
/// plain run. It ends within a minute.
void run_self_test(bool on_gpu, const std::function<void(const Finding&)>& report);

}  // namespace cognate::cli
