#include "archives/tensor_file.h"

#include <fcntl.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>

#include "archives/readers.h"
#include "base/error.h"
#include "base/text.h"
#include "base/wrong_file.h"

namespace cognate::archives {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr auto kElementTypes = std::to_array<ElementType>({
    {"F32", "FloatStorage", 1, 4},
    {"F16", "HalfStorage", 10, 2},
    {"BF16", "BFloat16Storage", 16, 2},
    {"F64", "DoubleStorage", 11, 8},
    {"I64", "LongStorage", 7, 8},
    {"I32", "IntStorage", 6, 4},
    {"I16", "ShortStorage", 5, 2},
    {"I8", "CharStorage", 3, 1},
    {"U8", "ByteStorage", 2, 1},
    {"BOOL", "BoolStorage", 9, 1},
});

}  // namespace

std::span<const ElementType> element_types() { return kElementTypes; }

const ElementType* element_type(std::string_view name) {
  const auto* found = std::ranges::find(kElementTypes, name, &ElementType::name);
  return found == kElementTypes.end() ? nullptr : found;
}

bool StoredTensor::fit_into(uint64_t room) {
  constexpr size_t kMaxDimensions = 64;
  if (shape.size() > kMaxDimensions || (!strides.empty() && strides.size() != shape.size())) return false;
  const bool dense = strides.empty();
  strides.resize(shape.size());
  int64_t count = 1;
  int64_t last = 0;
  for (size_t i = shape.size(); i-- > 0;) {
    if (dense) strides[i] = count;
    int64_t reach = 0;
    if (shape[i] < 0 || strides[i] < 0 || __builtin_mul_overflow(count, shape[i], &count) ||
        __builtin_mul_overflow(std::max<int64_t>(shape[i] - 1, 0), strides[i], &reach) ||
        __builtin_add_overflow(last, reach, &last)) {
      return false;
    }
  }
  extent = 0;
  if (count == 0 || type == nullptr) return true;
  if (static_cast<uint64_t>(last) >= room / type->bytes) return false;
  extent = (last + 1) * type->bytes;
  return true;
}

void StoredTensor::read(void* into) const {
  file->read_at(offset, into, extent);
  if (checksum != 0 && crc32_z(0, static_cast<const Bytef*>(into), extent) != checksum) {
    refuse(*file, "a tensor does not match its checksum");
  }
}

void TensorFile::add(const std::string& name, StoredTensor tensor) {
  if (tensors.insert_or_assign(name, std::move(tensor)).second) order.push_back(name);
}

std::optional<std::string> TensorFile::note(const std::string& name) const {
  const auto found = notes.find(name);
  return found == notes.end() ? std::nullopt : std::optional(found->second);
}

void refuse(const File& file, std::string_view reason) {
  throw InputError("{} is cut short or damaged: {}; download or copy it again", printable(file.path().string()),
                   printable(reason, 400));
}

std::string read_range(const File& file, uint64_t offset, uint64_t size) {
  if (offset > file.size() || size > file.size() - offset) refuse(file, "it refers to data past its end");
  std::string bytes(size, '\0');
  file.read_at(offset, bytes.data(), size);
  return bytes;
}

uint64_t number_at(std::string_view bytes, size_t offset, size_t size) {
  uint64_t number = 0;
  if (offset < bytes.size()) bytes.copy(reinterpret_cast<char*>(&number), size, offset);
  return number;
}

TensorFile read_tensor_file(const fs::path& path) {
  if (fs::exists(path) && !fs::is_regular_file(path)) {
    throw InputError("{} is not a plain file; give a file of weights", printable(path.string()));
  }
  const auto file = std::make_shared<const File>(path, O_RDONLY);
  const std::string head = read_range(*file, 0, std::min<uint64_t>(file->size(), 1024));
  if (head.starts_with("PK\3\4")) return read_torch_zip(file);
  if (head.size() > 8 && head[8] == '{' && number_at(head, 4, 4) == 0) return read_safetensors(file);
  if (head.starts_with('\x80')) return read_torch_legacy(file);
  if (head.starts_with('\x08')) return read_onnx(file);
  refuse_failed_download(head, path);
  if (head.starts_with("\x1f\x8b")) throw InputError("{} is compressed with gzip; unpack it", printable(path.string()));
  throw InputError("{} is not a PyTorch, safetensors or ONNX file; check that it is the right file, and is whole",
                   printable(path.string()));
}

}  // namespace cognate::archives
