#include "formats/stored_tensors.h"

#include <ATen/ATen.h>
#include <spdlog/fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"

namespace cognate::formats {
namespace {

using TypeName = std::pair<at::ScalarType, std::string_view>;
constexpr std::array kTypes{TypeName{at::kFloat, "F32"}, TypeName{at::kHalf, "F16"}, TypeName{at::kBFloat16, "BF16"},
                            TypeName{at::kDouble, "F64"}, TypeName{at::kLong, "I64"}};

std::optional<at::ScalarType> scalar_type_of(const archives::StoredTensor& stored) {
  if (stored.row_steps) return at::kChar;
  const auto* found = std::ranges::find(kTypes, stored.type == nullptr ? "" : stored.type->name, &TypeName::second);
  return found == kTypes.end() ? std::nullopt : std::optional(found->first);
}

/// So that even the largest tensor is never held twice.
void convert_in_parts(const archives::StoredTensor& stored, at::ScalarType type, const at::Tensor& flat) {
  constexpr int64_t kElementsAtOnce = 1 << 20;
  uint64_t offset = stored.offset;
  for (const at::Tensor& part : flat.split(kElementsAtOnce)) {
    const at::Tensor buffer = at::empty({part.numel()}, type);
    stored.file->read_at(offset, buffer.data_ptr(), buffer.nbytes());
    part.copy_(buffer);
    offset += buffer.nbytes();
  }
}

}  // namespace

const archives::ElementType& element_type_of(const at::Tensor& tensor) {
  const auto* found = std::ranges::find(kTypes, tensor.scalar_type(), &TypeName::first);
  TORCH_CHECK(found != kTypes.end(), "cannot store a tensor of type ", tensor.scalar_type());
  return *archives::element_type(found->second);
}

std::string_view raw_bytes(const at::Tensor& dense) {
  return {static_cast<const char*>(dense.const_data_ptr()), dense.nbytes()};
}

void check_fits(const archives::StoredTensor& stored, const std::string& name, const at::Tensor& target) {
  const std::string place = fmt::format("{}: {}", printable(stored.file->path().string()), printable(name));
  if (stored.shape != target.sizes()) {
    throw InputError("{} has shape {}, but the model needs {}; use the config.json that came with the weights", place,
                     stored.shape, target.sizes().vec());
  }
  const auto type = scalar_type_of(stored);
  if (!type || (at::isFloatingType(*type) || stored.row_steps) != target.is_floating_point()) {
    throw InputError("{} has type {}, which does not fit the model; use weights that are not quantised", place,
                     stored.type == nullptr ? "unknown" : stored.type->name);
  }
}

namespace {

void read_numbers(const archives::StoredTensor& stored, const at::Tensor& target) {
  const at::ScalarType type = *scalar_type_of(stored);
  if (type == target.scalar_type() && target.is_cpu() && target.is_contiguous() && stored.strides == target.strides()) {
    stored.read(target.data_ptr());
    return;
  }
  if (stored.checksum == 0 && target.is_contiguous() && stored.strides == target.strides()) {
    convert_in_parts(stored, type, target.detach().view(-1));
    return;
  }
  const at::Tensor buffer = at::empty({static_cast<int64_t>(stored.extent / stored.type->bytes)}, type);
  stored.read(buffer.data_ptr());
  target.copy_(buffer.as_strided(stored.shape, stored.strides));
}

}  // namespace

void read_into(const archives::StoredTensor& stored, const std::string& name, const at::Tensor& target) {
  check_fits(stored, name, target);
  const at::NoGradGuard no_grad;
  read_numbers(stored, target);
  if (!stored.row_steps) return;
  const at::Tensor steps = at::empty({target.size(0)}, target.options().dtype(at::kFloat));
  read_into(*stored.row_steps, "the steps of " + name, steps);
  target.mul_(steps.unsqueeze(1));
}

}  // namespace cognate::formats
