#pragma once

#include <cstdlib>
#include <functional>
#include <optional>
#include <string>

namespace cognate::distributed {

/// Where a launcher has put this process.
struct Placement {
  int rank = 0;
  int ranks = 1;
  int local_rank = 0;  // among those of its host
  /// Of the store through which the ranks meet.
  std::string address = "127.0.0.1";
  int port = 29500;
  bool launcher_hosts_store = false;    // else rank 0 does
  std::optional<int> listening_socket;  // for rank 0's store, if Cognate's own launcher opened it
  std::string attempt = "0";            // differs after each restart by the launcher
  /// Called with a message, on any thread, as soon as another rank is known to have failed. It may end the process.
  std::function<void(const std::string&)> on_lost_rank{};
};

/// Gives a variable's value, or null.
using Environment = std::function<const char*(const char*)>;

/// From the variables of torchrun, Open MPI, MPICH or srun. A process that none of them started is rank 0 of 1.
Placement read_placement(const Environment& environment = std::getenv);

}  // namespace cognate::distributed
