#include "distributed/sockets.h"

#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <memory>
#include <system_error>

#include "base/error.h"
#include "base/text.h"

namespace cognate::distributed {
namespace {

using Addresses = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

/// IPv4 if the host has such an address, so that every rank picks the same family.
Addresses resolve(const std::string& host, int port, int type) {
  for (const int family : {AF_INET, AF_INET6}) {
    addrinfo hints{};
    hints.ai_family = family;
    hints.ai_socktype = type;
    addrinfo* found = nullptr;
    if (getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found) == 0) return {found, freeaddrinfo};
  }
  throw InputError("cannot find the host {}; set MASTER_ADDR to the name or address of rank 0's host", printable(host));
}

/// The address and the port, as numbers.
std::pair<std::string, int> local_end(int socket) {
  sockaddr_storage address{};
  socklen_t size = sizeof address;
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (getsockname(socket, generic, &size) != 0 || getnameinfo(generic, size, host.data(), host.size(), port.data(),
                                                              port.size(), NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
    throw std::runtime_error("cannot read the address of a socket");
  }
  return {host.data(), std::stoi(port.data())};
}

}  // namespace

bool is_loopback(const std::string& address) {
  return address == "localhost" || address == "::1" || address.starts_with("127.");
}

Listener listen_on_loopback(const std::string& address, int port) {
  const Addresses place = resolve(address, port, SOCK_STREAM);
  const int socket = ::socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int on = 1;
  if (socket < 0 || setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      bind(socket, place->ai_addr, place->ai_addrlen) != 0 || listen(socket, SOMAXCONN) != 0) {
    const std::string reason = std::generic_category().message(errno);
    close(socket);
    throw InputError("cannot listen on {}, port {}: {}; set MASTER_PORT to a free port", printable(address), port,
                     reason);
  }
  return {socket, local_end(socket).second};
}

std::string own_address_towards(const std::string& host) {
  const Addresses place = resolve(host, /*port=*/1, SOCK_DGRAM);
  const int socket = ::socket(place->ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  const bool routed = socket >= 0 && connect(socket, place->ai_addr, place->ai_addrlen) == 0;
  std::string own = routed ? local_end(socket).first : "";
  close(socket);
  if (!routed) throw InputError("this host has no route to {}; check MASTER_ADDR", printable(host));
  return own;
}

}  // namespace cognate::distributed
