#include "tasks/step.h"

#include <ATen/ATen.h>

#include "kernels/device.h"

namespace cognate::tasks {

namespace {

/// Without its buffer a rank cannot take part in a collective, and so cannot join the others for another try.
template <typename Make>
at::Tensor make_buffer(const distributed::Group& group, const Make& make) {
  try {
    return make();
  } catch (const c10::Error& error) {
    if (group.size() == 1) throw;
    throw std::runtime_error(error.what_without_backtrace());
  }
}

}  // namespace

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
  at::Tensor identities = make_buffer(group_, [&] { return kernels::upload(at::tensor(own), compute_.device); });
  group_.sum(identities);
  return identities;
}

at::Tensor Step::gather(at::IntArrayRef shape, const std::function<void(const at::Tensor&)>& fill) const {
  at::Tensor rows = make_buffer(group_, [&] { return at::zeros(shape, options(at::kFloat)); });
  try {
    fill(rows);
  } catch (const c10::Error& error) {
    if (kernels::is_out_of_memory(error)) group_.sum(rows);
    throw;
  }
  group_.sum(rows);
  return rows;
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
