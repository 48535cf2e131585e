#include "distributed/nccl.h"

#ifdef COGNATE_NCCL
#include <torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp>
#else
#include "base/error.h"
#endif

namespace cognate::distributed {

#ifdef COGNATE_NCCL

c10::intrusive_ptr<c10d::Backend> make_nccl(const c10::intrusive_ptr<c10d::Store>& store, const Placement& placement,
                                            std::chrono::milliseconds timeout) {
  const auto options = c10d::ProcessGroupNCCL::Options::create();
  options->timeout = timeout;
  return c10::make_intrusive<c10d::ProcessGroupNCCL>(store, placement.rank, placement.ranks, options);
}

std::string nccl_version() { return c10d::getNcclVersion(); }

#else

c10::intrusive_ptr<c10d::Backend> make_nccl(const c10::intrusive_ptr<c10d::Store>& /*store*/,
                                            const Placement& /*placement*/, std::chrono::milliseconds /*timeout*/) {
  throw InputError("this build has no NCCL, which several GPUs need; build with `scripts/build --cuda`");
}

std::string nccl_version() { return ""; }

#endif

}  // namespace cognate::distributed
