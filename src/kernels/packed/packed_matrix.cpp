#include "kernels/packed/packed_matrix.h"

#include "kernels/tasks.h"

namespace cognate::kernels {
namespace {

/// Where each run of rows starts, and the end. Runs shrink, so that the threads finish together.
std::vector<int64_t> cut_rows(int64_t rows, int64_t unit, int64_t threads) {
  constexpr int64_t kFewestUnits = 4;
  constexpr int64_t kMostUnits = 14;
  std::vector<int64_t> starts{0};
  while (starts.back() < rows) {
    const int64_t units = threads == 1 ? kMostUnits : (rows - starts.back()) / (2 * threads) / unit;
    starts.push_back(std::min(rows, starts.back() + std::clamp(units, kFewestUnits, kMostUnits) * unit));
  }
  return starts;
}

}  // namespace

void pack_on_threads(const cpu::Multiplier& multiplier, cpu::Strided b, int64_t depth, int64_t columns, float* packed) {
  at::parallel_for(0, multiplier.panels(columns), 1,
                   [&](int64_t first, int64_t last) { multiplier.pack(b, depth, columns, first, last, packed); });
}

void multiply_on_threads(const cpu::Multiplier& multiplier, const cpu::Product& whole) {
  const int64_t threads = at::in_parallel_region() ? 1 : at::get_num_threads();
  const std::vector<int64_t> starts = cut_rows(whole.rows, multiplier.rows, threads);
  const int64_t runs = std::ssize(starts) - 1;
  if (runs == 0) return;
  const int64_t panels = multiplier.panels(whole.columns);
  const int64_t bands = std::min(panels, (2 * threads - 2) / runs + 1);  // of columns, if the rows are too few
  for_each_task(runs * bands, [&](int64_t task) {
    const int64_t run = task / bands;
    const int64_t row = starts[run];
    const int64_t panel = panels * (task % bands) / bands;
    const int64_t column = panel * multiplier.panel_width;
    const int64_t end = std::min(whole.columns, panels * (task % bands + 1) / bands * multiplier.panel_width);
    multiplier.multiply({whole.a.from(row), whole.packed_b + panel * multiplier.panel_size(whole.depth),
                         whole.start.from(row, column), whole.c.from(row, column), starts[run + 1] - row, end - column,
                         whole.depth});
  });
}

PackedMatrix::PackedMatrix(const at::Tensor& matrix, const cpu::Multiplier& multiplier)
    : multiplier_(multiplier),
      depth_(matrix.size(0)),
      columns_(matrix.size(1)),
      packed_(at::empty({multiplier.panels(columns_), multiplier.panel_size(depth_)}, at::kFloat)) {
  pack_on_threads(multiplier, strided(matrix), depth_, columns_, packed_.data_ptr<float>());
}

at::Tensor PackedMatrix::multiply(const at::Tensor& x, const at::Tensor& start) const {
  TORCH_CHECK(x.dim() == 2 && x.size(1) == depth_, "matmul: ", x.sizes(), " does not fit a depth of ", depth_);
  const at::Tensor left = x.stride(1) == 1 ? x : x.contiguous();
  at::Tensor out = at::empty({x.size(0), columns_}, at::kFloat);
  const cpu::Strided first{start.defined() ? start.const_data_ptr<float>() : nullptr};
  multiply_on_threads(multiplier_, {strided(left),
                                    packed_.const_data_ptr<float>(),
                                    first,
                                    {out.data_ptr<float>(), columns_},
                                    x.size(0),
                                    columns_,
                                    depth_});
  return out;
}

void PackedMatrix::multiply(const float* from, float* to, int64_t rows) const {
  multiplier_.multiply({{from, depth_}, packed_.const_data_ptr<float>(), {}, {to, columns_}, rows, columns_, depth_});
}

}  // namespace cognate::kernels
