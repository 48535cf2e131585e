#pragma once

#include <array>
#include <csignal>

namespace cognate::train {

/// While this lasts, SIGINT, SIGTERM and SIGHUP ask for a stop and do not end the process. Any number may come:
/// schedulers and `timeout` send one signal both to a process and to its group.
class StopSignal {
 public:
  explicit StopSignal(bool with_notice);
  StopSignal(const StopSignal&) = delete;
  StopSignal& operator=(const StopSignal&) = delete;
  ~StopSignal();

  bool received() const;

 private:
  std::array<struct sigaction, 3> previous_{};
};

}  // namespace cognate::train
