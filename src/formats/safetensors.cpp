#include "formats/safetensors.h"

#include <ATen/ATen.h>
#include <fcntl.h>
#include <spdlog/fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>

#include "formats/json_file.h"

namespace cognate::formats {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr uint64_t kMaxHeaderBytes = 16 << 20;
using TypeName = std::pair<at::ScalarType, std::string_view>;
constexpr std::array kTypes{TypeName{at::kFloat, "F32"}, TypeName{at::kHalf, "F16"}, TypeName{at::kBFloat16, "BF16"},
                            TypeName{at::kDouble, "F64"}, TypeName{at::kLong, "I64"}};

[[noreturn]] void refuse(const File& file, const std::string& reason) {
  throw InputError("{}: {}; restore the file from a copy, or use the config.json that came with it",
                   printable(file.path().string()), reason);
}

void read_tensor(const File& file, uint64_t data_start, const Json& entry, const models::NamedTensor& target) {
  const auto& [name, tensor] = target;
  const auto shape = entry.at("shape").get<std::vector<int64_t>>();
  if (shape != tensor.sizes()) {
    refuse(file, fmt::format("{} has shape {}, but the model needs {}", name, shape, tensor.sizes().vec()));
  }
  const auto type_name = entry.at("dtype").get<std::string>();
  const auto* type = std::ranges::find(kTypes, type_name, &TypeName::second);
  if (type == kTypes.end() || at::isFloatingType(type->first) != tensor.is_floating_point()) {
    refuse(file, fmt::format("{} has type {}, which does not fit the model", name, printable(type_name)));
  }
  const bool direct = type->first == tensor.scalar_type() && tensor.is_cpu() && tensor.is_contiguous();
  const at::Tensor buffer = direct ? tensor : at::empty(shape, type->first);
  const auto [begin, end] = entry.at("data_offsets").get<std::array<uint64_t, 2>>();
  if (begin > end || end - begin != buffer.nbytes() || end > file.size() - data_start) {
    refuse(file, fmt::format("the data of {} is cut short or has the wrong size", name));
  }
  file.read_at(data_start + begin, buffer.data_ptr(), buffer.nbytes());
  if (!direct) tensor.copy_(buffer);
}

}  // namespace

void write_safetensors(const fs::path& path, const models::NamedTensors& tensors) {
  Json header{{"__metadata__", {{"format", "pt"}}}};
  uint64_t offset = 0;
  for (const auto& [name, tensor] : tensors) {
    const auto* type = std::ranges::find(kTypes, tensor.scalar_type(), &TypeName::first);
    TORCH_CHECK(type != kTypes.end(), "cannot store ", name, " of type ", tensor.scalar_type());
    header[name] = {
        {"dtype", type->second}, {"shape", tensor.sizes().vec()}, {"data_offsets", {offset, offset + tensor.nbytes()}}};
    offset += tensor.nbytes();
  }
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');
  const uint64_t size = text.size();

  File file(path, O_WRONLY | O_CREAT | O_EXCL);
  file.write({reinterpret_cast<const char*>(&size), sizeof size});
  file.write(text);
  for (const auto& entry : tensors) {
    const at::Tensor dense = entry.tensor.detach().cpu().contiguous();
    file.write({static_cast<const char*>(dense.const_data_ptr()), dense.nbytes()});
  }
}

void read_safetensors(const fs::path& path, const models::NamedTensors& targets) {
  const File file(path, O_RDONLY);
  uint64_t size = 0;
  file.read_at(0, &size, sizeof size);
  if (size > kMaxHeaderBytes || size > file.size() - sizeof size) refuse(file, "not a whole safetensors file");
  std::string text(size, '\0');
  file.read_at(sizeof size, text.data(), size);
  Json header = parse_json(text, path);

  const at::NoGradGuard no_grad;
  try {
    header.erase("__metadata__");
    for (const models::NamedTensor& target : targets) {
      if (!header.contains(target.name)) refuse(file, fmt::format("the tensor {} is missing", target.name));
      read_tensor(file, sizeof size + size, header[target.name], target);
      header.erase(target.name);
    }
  } catch (const Json::exception& error) {
    refuse(file, fmt::format("the header is malformed ({})", printable(error.what())));
  }
  if (!header.empty()) refuse(file, fmt::format("the model has no place for {}", printable(header.begin().key())));
}

}  // namespace cognate::formats
