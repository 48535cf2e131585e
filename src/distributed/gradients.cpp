#include "distributed/gradients.h"

#include <ATen/ATen.h>
#include <torch/csrc/autograd/function_hook.h>
#include <torch/csrc/autograd/variable.h>

#include <ranges>

namespace cognate::distributed {
namespace {

struct AfterAccumulation final : torch::autograd::PostAccumulateGradHook {
  explicit AfterAccumulation(std::function<void()> then) : call(std::move(then)) {}
  void operator()(const at::Tensor& /*parameter*/) override { call(); }
  std::function<void()> call;
};

/// Each gradient starts where vector loads like it.
int64_t slot_size(const at::Tensor& parameter) { return (parameter.numel() + 15) / 16 * 16; }

}  // namespace

Gradients::Gradients(std::vector<at::Tensor> parameters, const Group& group, int64_t bucket_bytes)
    : parameters_(std::move(parameters)), group_(group) {
  int64_t total = 0;
  for (const at::Tensor& parameter : parameters_) total += slot_size(parameter);
  flat_ = at::zeros({total}, parameters_.front().options());

  // The backward pass meets the parameters in about the reverse of their order.
  int64_t used = 0;
  int64_t bucket_start = 0;
  for (const at::Tensor& parameter : std::views::reverse(parameters_)) {
    parameter.requires_grad_(true);
    parameter.mutable_grad() = flat_.narrow(0, used, parameter.numel()).view(parameter.sizes());
    // A large parameter starts a bucket, so that the ones before it do not wait for it.
    const int64_t end = used + slot_size(parameter);
    if (buckets_.empty() || (end - bucket_start) * flat_.element_size() > bucket_bytes) {
      buckets_.emplace_back();
      bucket_start = used;
    }
    used = end;
    buckets_.back().values = flat_.slice(0, bucket_start, used);
    ++buckets_.back().parameters;
    torch::autograd::impl::set_post_acc_grad_hooks(
        parameter,
        std::make_unique<AfterAccumulation>([this, bucket = buckets_.size() - 1] { note_complete(bucket); }));
  }
}

Gradients::~Gradients() {
  for (const at::Tensor& parameter : parameters_) torch::autograd::impl::set_post_acc_grad_hooks(parameter, nullptr);
}

void Gradients::expect_last_pass() {
  TORCH_CHECK(!last_pass_, "a step has only one last backward pass");
  last_pass_ = true;
  for (Bucket& bucket : buckets_) bucket.awaited = bucket.parameters;
}

void Gradients::note_complete(size_t bucket) {
  const std::scoped_lock lock(mutex_);
  if (!last_pass_) return;
  TORCH_CHECK(bucket >= waits_.size(), "a gradient grew after it was sent");
  --buckets_[bucket].awaited;
  while (waits_.size() < buckets_.size() && buckets_[waits_.size()].awaited == 0) {
    waits_.push_back(group_.start_sum(buckets_[waits_.size()].values));
  }
}

void Gradients::finish_sum() {
  const std::scoped_lock lock(mutex_);
  last_pass_ = false;
  while (waits_.size() < buckets_.size()) waits_.push_back(group_.start_sum(buckets_[waits_.size()].values));
  for (const auto& wait : std::exchange(waits_, {})) wait();
}

}  // namespace cognate::distributed
