#pragma once

#include <string>

namespace cognate::distributed {

struct Listener {
  int socket;
  int port;
};

/// Whether `address` is written as one that only this host can reach.
bool is_loopback(const std::string& address);

/// TCPStore would listen on every interface, so it gets this socket instead. Port 0 takes a free one.
Listener listen_on_loopback(const std::string& address, int port);

/// The address that this host sends from to reach `host`. Nothing is sent.
std::string own_address_towards(const std::string& host);

}  // namespace cognate::distributed
