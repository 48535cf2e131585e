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

Step::Step(const data::Batch& batch, int64_t number, const Random& random, const nn::Compute& compute,
           const distributed::Group& group, distributed::Gradients& gradients, double loss_scale)
    : batch_(batch),
      number_(number),
      random_(random),
      compute_(compute),
      group_(group),
      gradients_(gradients),
      loss_scale_(loss_scale),
      example_of_row_(batch.size) {
  for (size_t i = 0; i < batch.rows.size(); ++i) example_of_row_[batch.rows[i]] = i;
}

std::vector<Step::Pick> Step::picks(size_t first, size_t end) const {
  std::vector<Pick> all;
  for (size_t view = first; view < end; ++view) {
    for (size_t i = 0; i < batch_.examples.size(); ++i) {
      if (view < batch_.examples[i].views.size()) all.push_back({i, view});
    }
  }
  return all;
}

nn::MicroBatches Step::micro_batches(size_t view) const { return cut(picks(view, view + 1), view); }
nn::MicroBatches Step::micro_batches_of_all(size_t views) const { return cut(picks(0, views), 0); }
nn::MicroBatches Step::micro_batches_of(std::span<const Pick> picks) const { return cut(picks, 0); }

nn::MicroBatches Step::cut(std::span<const Pick> picks, size_t first_view) const {
  std::vector<std::span<const int32_t>> sequences;
  std::vector<int64_t> rows;
  for (const auto& [example, view] : picks) {
    sequences.emplace_back(batch_.examples[example].views[view]);
    rows.push_back(static_cast<int64_t>(view - first_view) * batch_.size + batch_.rows[example]);
  }
  return {std::move(sequences), compute_, std::move(rows), random_.with("dropout").with(first_view)};
}

nn::MicroBatches Step::micro_batches(size_t view, std::span<const int64_t> sizes) const {
  std::vector<std::span<const int32_t>> sequences;
  sequences.reserve(batch_.examples.size());
  for (const data::Example& example : batch_.examples) sequences.emplace_back(example.views[view]);
  return micro_batches(sequences, view, sizes);
}

nn::MicroBatches Step::micro_batches(data::TokenLists made, size_t view, std::span<const int64_t> sizes) const {
  std::vector<std::span<const int32_t>> sequences;
  std::vector<int64_t> rows;
  std::vector<int64_t> kept_sizes;
  for (size_t i = 0; i < made.size(); ++i) {
    if (sizes[i] == 0) continue;
    sequences.push_back(made[i]);
    rows.push_back(batch_.rows[i]);
    kept_sizes.push_back(sizes[i]);
  }
  return {std::move(sequences), compute_, std::move(rows), random_.with("dropout").with(view), kept_sizes};
}

std::vector<data::Label> Step::labels_in(const nn::Sequences& input) const {
  std::vector<data::Label> labels;
  for (size_t i = 0; i < input.host_rows.size(); ++i) {
    const auto offset = static_cast<int32_t>(input.offsets[i]);
    for (const auto& [first, end, id] : batch_.examples[example_of_row_[input.host_rows[i]]].labels)
      labels.push_back({offset + first, offset + end, id});
  }
  return labels;
}

at::Tensor Step::count_all_labels() const {
  int64_t own = 0;
  for (const data::Example& example : batch_.examples) own += std::ssize(example.labels);
  return count_all(own);
}

at::Tensor Step::sum_over_ranks(const std::vector<int64_t>& own) const {
  at::Tensor all = make_buffer(group_, [&] { return at::tensor(own); });
  group_.sum(all);
  return all;
}

at::Tensor Step::to_device(const at::Tensor& tensor) const {
  return make_buffer(group_, [&] { return kernels::upload(tensor, compute_.device); });
}

at::Tensor Step::count_all(int64_t own) const { return to_device(sum_over_ranks({own})[0].clamp_min(1)); }

at::Tensor Step::gather_host_tags(size_t views) const {
  std::vector<int64_t> own(2 * views * batch_.size);
  for (const auto& [example, view] : picks(0, views)) {
    const data::Tags& tags = batch_.examples[example].tags[view];
    const size_t row = view * batch_.size + batch_.rows[example];
    own[2 * row] = static_cast<int64_t>(tags.group);
    own[2 * row + 1] = static_cast<int64_t>(tags.content);
  }
  return sum_over_ranks(own).view({-1, 2});
}

at::Tensor Step::gather_host_scores(int64_t most) const {
  at::Tensor all = make_buffer(group_, [&] { return at::zeros({batch_.size, most}); });
  auto score = all.accessor<float, 2>();
  for (size_t i = 0; i < batch_.examples.size(); ++i) {
    const std::vector<float>& own = batch_.examples[i].scores;
    for (int64_t j = 0; j < most; ++j) score[batch_.rows[i]][j] = j < std::ssize(own) ? own[j] : NAN;
  }
  group_.sum(all);
  return all;
}

at::Tensor Step::gather_identities() const {
  std::vector<int64_t> own(batch_.size);
  for (size_t i = 0; i < batch_.examples.size(); ++i) {
    own[batch_.rows[i]] = static_cast<int64_t>(batch_.examples[i].identity | 1);
  }
  return to_device(sum_over_ranks(own));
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
  add_metric("loss", part);
  backward(part, at::ones_like(part), last);
}

void Step::backward(const at::Tensor& output, const at::Tensor& gradient, bool last) {
  if (last) gradients_.expect_last_pass();
  output.backward(gradient * loss_scale_);
}

void Step::add_metric(const std::string& name, const at::Tensor& term) {
  const at::Tensor exact = term.detach().to(at::kDouble);
  if (const auto [sum, fresh] = sums_.try_emplace(name, exact); !fresh) sum->second = sum->second + exact;
}

Scores Step::scores() const {
  if (sums_.empty()) return {};
  std::vector<at::Tensor> sums;
  sums.reserve(sums_.size());
  for (const auto& entry : sums_) sums.push_back(entry.second);
  const at::Tensor on_host = at::stack(sums).cpu();
  const auto* next = on_host.const_data_ptr<double>();
  Scores values;
  for (const auto& entry : sums_) values[entry.first] = *next++;
  return values;
}

}  // namespace cognate::tasks
