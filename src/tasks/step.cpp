#include "tasks/step.h"

#include <ATen/ATen.h>

#include "kernels/device.h"

namespace cognate::tasks {

Step::Step(const data::Batch& batch, const Random& random, const models::Compute& compute,
           const distributed::Group& group, distributed::Gradients& gradients, double loss_scale)
    : batch_(batch),
      random_(random),
      compute_(compute),
      group_(group),
      gradients_(gradients),
      loss_scale_(loss_scale) {}

models::MicroBatches Step::micro_batches(size_t view) const { return cut(view, 1); }
models::MicroBatches Step::micro_batches_of_all(size_t views) const { return cut(0, views); }

models::MicroBatches Step::cut(size_t first_view, size_t views) const {
  std::vector<std::span<const int32_t>> sequences;
  std::vector<int64_t> rows;
  for (size_t view = 0; view < views; ++view) {
    for (size_t i = 0; i < batch_.examples.size(); ++i) {
      sequences.emplace_back(batch_.examples[i].views[first_view + view]);
      rows.push_back(static_cast<int64_t>(view) * batch_.size + batch_.rows[i]);
    }
  }
  return {std::move(sequences), compute_, std::move(rows), random_.with("dropout").with(first_view)};
}

at::Tensor Step::gather_identities() const {
  std::vector<int64_t> own(batch_.size);
  for (size_t i = 0; i < batch_.examples.size(); ++i) {
    own[batch_.rows[i]] = static_cast<int64_t>(batch_.examples[i].identity | 1);
  }
  at::Tensor identities = kernels::upload(at::tensor(own), compute_.device);
  group_.sum(identities);
  return identities;
}

void Step::gather(const at::Tensor& zeros, const std::function<void()>& fill) const {
  try {
    fill();
  } catch (const c10::OutOfMemoryError&) {
    group_.sum(zeros);
    throw;
  }
  group_.sum(zeros);
}

void Step::backward(const at::Tensor& part, bool last) {
  add("loss", part);
  backward(part, at::ones_like(part), last);
}

void Step::backward(const at::Tensor& output, const at::Tensor& gradient, bool last) {
  if (last) gradients_.expect_last_pass();
  output.backward(gradient * loss_scale_);
}

void Step::add(const std::string& name, const at::Tensor& term) {
  const at::Tensor exact = term.detach().to(at::kDouble);
  if (const auto [sum, fresh] = sums_.try_emplace(name, exact); !fresh) sum->second = sum->second + exact;
}

Scores Step::scores() const {
  Scores values;
  for (const auto& [name, sum] : sums_) values[name] = sum.item<double>();
  return values;
}

}  // namespace cognate::tasks
