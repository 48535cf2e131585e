#pragma once

#include <array>
#include <csignal>

#include "cognate/run.h"

namespace cognate::cli {

/// While this lasts, SIGINT, SIGTERM and SIGHUP cancel a run and do not end the process. Any number may come:
/// schedulers and `timeout` send one signal both to a process and to its group.
class StopSignal {
 public:
  /// `run` must outlive it.
  StopSignal(Run& run, bool with_notice);
  StopSignal(const StopSignal&) = delete;
  StopSignal& operator=(const StopSignal&) = delete;
  ~StopSignal();

 private:
  std::array<struct sigaction, 3> previous_{};
};

}  // namespace cognate::cli
