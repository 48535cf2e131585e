#include "distributed/group.h"

#include <ATen/ATen.h>
#include <spdlog/fmt/fmt.h>
#include <spdlog/stopwatch.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <torch/csrc/distributed/c10d/PrefixStore.hpp>

#include <spdlog/spdlog.h>
#include "base/error.h"
#include "base/text.h"
#include "distributed/backend.h"
#include "distributed/nccl.h"
#include "distributed/roll_call.h"
#include "distributed/sockets.h"
#include "kernels/device.h"

namespace cognate::distributed {
namespace {

at::Tensor as_tensor(const std::string& bytes, int64_t size) {
  const at::Tensor tensor = at::zeros({std::max<int64_t>(1, size)}, at::kByte);
  std::memcpy(tensor.data_ptr(), bytes.data(), std::min<size_t>(bytes.size(), size));
  return tensor;
}

std::string as_bytes(const at::Tensor& tensor, int64_t size) {
  return {static_cast<const char*>(tensor.const_data_ptr()), static_cast<size_t>(size)};
}

/// A rank alone meets no one, so any free port will do.
Placement on_free_port() {
  Placement placement;
  const Listener listener = listen_on_loopback(placement.address, 0);
  placement.port = listener.port;
  placement.listening_socket = listener.socket;
  return placement;
}

/// NCCL's own wait with a time limit sleeps a millisecond at a time, which is longer than most collectives take.
void spin_until_complete(c10d::Work& work, std::chrono::seconds timeout) {
  constexpr std::chrono::milliseconds kSpin{20};
  constexpr std::chrono::milliseconds kNap{1};
  for (const spdlog::stopwatch watch; !work.isCompleted();) {
    if (watch.elapsed() > timeout) throw std::runtime_error("a collective on the GPUs has timed out");
    watch.elapsed() < kSpin ? std::this_thread::yield() : std::this_thread::sleep_for(kNap);
  }
}

}  // namespace

struct Group::Links {
  Links(const Placement& placement, at::Device device, std::chrono::seconds limit)
      : timeout(limit), store(open_store(placement, limit)), roll_call(store->clone(), placement, limit) {
    // The backends' own limit is later, so that the roll call comes first.
    const std::chrono::seconds later = timeout + std::chrono::seconds(30);
    const auto keys_for = [&](const char* name) { return c10::make_intrusive<c10d::PrefixStore>(name, store); };
    guarded([&] {
      gloo = make_gloo(keys_for("gloo"), placement, later);
      if (device.is_cuda()) nccl = make_nccl(keys_for("nccl"), placement, later);
    });
  }

  template <typename Call>
  void guarded(const Call& call) {
    try {
      call();
    } catch (const InputError&) {
      throw;
    } catch (const c10::Error& error) {
      roll_call.raise_alarm(printable(error.what_without_backtrace(), 400));
    } catch (const std::exception& error) {
      roll_call.raise_alarm(printable(error.what(), 400));
    }
  }

  template <typename Call>
  std::function<void()> start(at::Device device, const Call& collective) {
    c10::intrusive_ptr<c10d::Work> work;
    roll_call.count_collective();
    guarded([&] { work = collective(device.is_cuda() ? *nccl : *gloo); });
    return [this, work, device] { guarded([&] { wait_for(*work, device); }); };
  }

  /// It blocks the host under NCCL too, so that a rank that is gone is noticed here, and not in some later copy.
  void wait_for(c10d::Work& work, at::Device device) {
    kernels::wait_for_device(device);  // what is still queued is this rank's own work
    const spdlog::stopwatch watch;
    if (device.is_cuda()) spin_until_complete(work, timeout);
    work.wait(device.is_cuda() ? kNoTimeout : timeout);
    seconds_waited += watch.elapsed().count();
  }

  std::chrono::seconds timeout;
  c10::intrusive_ptr<c10d::Store> store;
  RollCall roll_call;
  c10::intrusive_ptr<c10d::Backend> gloo;
  c10::intrusive_ptr<c10d::Backend> nccl;  // null on the CPU
  double seconds_waited = 0;
};

Group::Group() = default;

Group::Group(const Placement& placement, at::Device device, std::chrono::seconds timeout, bool even_alone)
    : rank_(placement.rank), size_(placement.ranks) {
  if (size_ == 1 && !even_alone) return;
  links_ = std::make_unique<Links>(size_ == 1 ? on_free_port() : placement, device, timeout);
  local_size_ = static_cast<int>(std::ranges::count(gather(host_name()), host_name()));
}

Group::~Group() {
  if (!links_) return;
  links_->roll_call.dismiss();
  if (std::uncaught_exceptions() == 0 && close_links()) return;
  // Closing the links could wait for ever for a rank that is gone; the end of the process closes them.
  [[maybe_unused]] const Links* const abandoned = links_.release();
  if (!leads()) std::this_thread::sleep_for(kCourtesy);
}

bool Group::close_links() const noexcept {
  try {
    barrier();
    if (links_->nccl) links_->nccl->shutdown();
    links_->gloo->shutdown();
    return true;
  } catch (const std::exception& error) {
    spdlog::warn("the work is done, but a rank left before the others: {}", error.what());
    return false;
  }
}

double Group::seconds_waited() const { return links_ ? links_->seconds_waited : 0; }

std::string Group::host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::function<void()> Group::start_sum(const at::Tensor& tensor) const {
  if (!links_) return [] {};
  std::vector<at::Tensor> tensors{tensor};
  return links_->start(tensor.device(), [&](c10d::Backend& backend) { return backend.allreduce(tensors); });
}

void Group::broadcast(const at::Tensor& tensor) const {
  if (!links_) return;
  std::vector<at::Tensor> tensors{tensor.detach()};
  links_->start(tensor.device(), [&](c10d::Backend& backend) { return backend.broadcast(tensors); })();
}

std::string Group::broadcast(const std::string& bytes) const {
  if (!links_) return bytes;
  const int64_t length = gather(std::ssize(bytes)).front();
  const at::Tensor tensor = as_tensor(bytes, length);
  broadcast(tensor);
  return as_bytes(tensor, length);
}

std::vector<at::Tensor> Group::gather_tensors(const at::Tensor& own) const {
  if (!links_) return {own};
  std::vector<at::Tensor> inputs{own};
  const at::Tensor all = at::empty({size_, own.numel()}, inputs[0].options());
  std::vector<std::vector<at::Tensor>> outputs{all.unbind()};
  links_->start(at::kCPU, [&](c10d::Backend& backend) { return backend.allgather(outputs, inputs); })();
  return all.unbind();
}

std::vector<int64_t> Group::gather(int64_t number) const {
  std::vector<int64_t> numbers;
  for (const at::Tensor& one : gather_tensors(at::tensor({number}))) numbers.push_back(one.item<int64_t>());
  return numbers;
}

std::vector<std::string> Group::gather(const std::string& bytes) const {
  const std::vector<int64_t> lengths = gather(std::ssize(bytes));
  std::vector<std::string> all;
  for (const at::Tensor& one : gather_tensors(as_tensor(bytes, std::ranges::max(lengths)))) {
    all.push_back(as_bytes(one, lengths[all.size()]));
  }
  return all;
}

}  // namespace cognate::distributed
