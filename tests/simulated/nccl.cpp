// In place of distributed/nccl.cpp: Gloo on the memory behind the device's tensors.

#include "distributed/nccl.h"

#include "simulated/card.h"

namespace cognate::distributed {
namespace {

class SimulatedNccl final : public c10d::Backend {
 public:
  explicit SimulatedNccl(c10::intrusive_ptr<c10d::Backend> gloo)
      : Backend(gloo->getRank(), gloo->getSize()), gloo_(std::move(gloo)) {}

  c10::intrusive_ptr<c10d::Work> allreduce(std::vector<at::Tensor>& tensors,
                                           const c10d::AllreduceOptions& options) override {
    std::vector<at::Tensor> host = only_tensor_on_host(tensors);
    return gloo_->allreduce(host, options);
  }

  c10::intrusive_ptr<c10d::Work> broadcast(std::vector<at::Tensor>& tensors,
                                           const c10d::BroadcastOptions& options) override {
    std::vector<at::Tensor> host = only_tensor_on_host(tensors);
    return gloo_->broadcast(host, options);
  }

  void shutdown() override { gloo_->shutdown(); }

 private:
  static std::vector<at::Tensor> only_tensor_on_host(const std::vector<at::Tensor>& tensors) {
    TORCH_CHECK(tensors.size() == 1 && tensors[0].is_non_overlapping_and_dense(), "NCCL takes one dense tensor");
    simulated::count_operation();
    return {simulated::on_host(tensors[0])};
  }

  c10::intrusive_ptr<c10d::Backend> gloo_;
};

}  // namespace

c10::intrusive_ptr<c10d::Backend> make_nccl(const c10::intrusive_ptr<c10d::Store>& store, const Placement& placement,
                                            std::chrono::milliseconds timeout) {
  return c10::make_intrusive<SimulatedNccl>(make_gloo(store, placement, timeout));
}

std::string nccl_version() { return "simulated"; }

}  // namespace cognate::distributed
