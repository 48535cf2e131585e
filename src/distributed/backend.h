#pragma once

#include <chrono>
#include <torch/csrc/distributed/c10d/Backend.hpp>
#include <torch/csrc/distributed/c10d/Store.hpp>

#include "distributed/placement.h"

namespace cognate::distributed {

/// Hosts or dials the store through which the ranks meet.
c10::intrusive_ptr<c10d::Store> open_store(const Placement& placement, std::chrono::milliseconds timeout);

/// For tensors on the host.
c10::intrusive_ptr<c10d::Backend> make_gloo(const c10::intrusive_ptr<c10d::Store>& store, const Placement& placement,
                                            std::chrono::milliseconds timeout);

/// The collectives that this build has, for people.
std::string describe_backends();

}  // namespace cognate::distributed
