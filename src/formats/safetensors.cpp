#include "formats/safetensors.h"

#include <ATen/ATen.h>
#include <fcntl.h>

#include "base/hash.h"
#include "base/json.h"
#include "formats/stored_tensors.h"

namespace cognate::formats {

uint64_t write_safetensors(const fs::path& path, const nn::NamedTensors& tensors) {
  Json header{{"__metadata__", {{"format", "pt"}}}};
  uint64_t offset = 0;
  for (const auto& [name, tensor] : tensors) {
    header[name] = {{"dtype", element_type_of(tensor).name},
                    {"shape", tensor.sizes().vec()},
                    {"data_offsets", {offset, offset + tensor.nbytes()}}};
    offset += tensor.nbytes();
  }
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');
  const uint64_t size = text.size();

  File file(path, O_WRONLY | O_CREAT | O_EXCL);
  Hasher hasher;
  const auto write = [&](std::string_view bytes) {
    hasher.add(bytes);
    file.write(bytes);
  };
  write({reinterpret_cast<const char*>(&size), sizeof size});
  write(text);
  for (const auto& entry : tensors) write(raw_bytes(entry.tensor.detach().cpu().contiguous()));
  return hasher.hash();
}

void read_safetensors(const fs::path& path, const nn::NamedTensors& targets) {
  const auto refuse = [&](const std::string& reason) {
    throw InputError("{}: {}; restore the file from a copy", printable(path.string()), reason);
  };
  archives::StoredTensors stored = archives::read_tensor_file(path).tensors;
  for (const auto& [name, tensor] : targets) {
    if (!stored.contains(name)) refuse(fmt::format("the tensor {} is missing", name));
    read_into(stored.extract(name).mapped(), name, tensor);
  }
  if (!stored.empty()) refuse(fmt::format("the model has no place for {}", printable(stored.begin()->first)));
}

}  // namespace cognate::formats
