#pragma once

#include "distributed/backend.h"

namespace cognate::distributed {

/// For tensors on a GPU. A build without NCCL throws an InputError.
c10::intrusive_ptr<c10d::Backend> make_nccl(const c10::intrusive_ptr<c10d::Store>& store, const Placement& placement,
                                            std::chrono::milliseconds timeout);

/// "2.28.9"; empty in a build without it.
std::string nccl_version();

}  // namespace cognate::distributed
