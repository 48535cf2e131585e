#include "distributed/backend.h"

#include <spdlog/fmt/fmt.h>

#include <torch/csrc/distributed/c10d/PrefixStore.hpp>
#include <torch/csrc/distributed/c10d/ProcessGroupGloo.hpp>
#include <torch/csrc/distributed/c10d/TCPStore.hpp>

#include <atomic>
#include "base/text.h"
#include "distributed/group.h"
#include "distributed/nccl.h"
#include "distributed/sockets.h"

namespace cognate::distributed {

c10::intrusive_ptr<c10d::Store> open_store(const Placement& placement, std::chrono::milliseconds timeout) {
  c10d::TCPStoreOptions options;
  options.port = placement.port;
  options.isServer = placement.rank == 0 && !placement.launcher_hosts_store;
  options.waitWorkers = false;
  options.timeout = timeout;
  if (options.isServer) options.masterListenFd = placement.listening_socket;
  if (options.isServer && !options.masterListenFd && is_loopback(placement.address)) {
    options.masterListenFd = listen_on_loopback(placement.address, placement.port).socket;
  }
  // A launcher's store outlives a group, and the next one must not find its keys.
  static std::atomic<int> groups_made = 0;
  const int number = placement.ranks > 1 ? groups_made++ : 0;
  try {
    return c10::make_intrusive<c10d::PrefixStore>(fmt::format("cognate/{}/{}", placement.attempt, number),
                                                  c10::make_intrusive<c10d::TCPStore>(placement.address, options));
  } catch (const c10::Error& error) {
    throw std::runtime_error(fmt::format("cannot {} {}, port {}; check MASTER_ADDR and MASTER_PORT. {}",
                                         options.isServer ? "listen on" : "reach rank 0 at",
                                         printable(placement.address), placement.port,
                                         printable(error.what_without_backtrace())));
  }
}

c10::intrusive_ptr<c10d::Backend> make_gloo(const c10::intrusive_ptr<c10d::Store>& store, const Placement& placement,
                                            std::chrono::milliseconds timeout) {
  using Gloo = c10d::ProcessGroupGloo;
  const auto options = Gloo::Options::create(timeout);
  const char* interface = std::getenv("GLOO_SOCKET_IFNAME");
  options->devices.push_back(interface != nullptr && *interface != 0
                                 ? Gloo::createDeviceForInterface(interface)
                                 : Gloo::createDeviceForHostname(own_address_towards(placement.address)));
  return c10::make_intrusive<Gloo>(store, placement.rank, placement.ranks, options);
}

std::string describe_backends() { return nccl_version().empty() ? "Gloo" : "Gloo, NCCL " + nccl_version(); }

}  // namespace cognate::distributed
