#include "archives/torch_writer.h"

#include <algorithm>

namespace cognate::archives {
namespace {

// Instructions of pickle's protocol 2, which is all that PyTorch's safe loader knows.
constexpr const char* kStart = "\x80\x02";
constexpr char kEmptyDict = '}';
constexpr char kSetItem = 's';
constexpr char kCall = 'R';
constexpr char kPersistentId = 'Q';
constexpr char kFalse = '\x89';
constexpr char kStop = '.';

template <typename Number>
std::string bytes_of(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::string string(std::string_view text) { return ('X' + bytes_of(static_cast<uint32_t>(text.size()))).append(text); }
std::string integer(int64_t number) { return "\x8a\x08" + bytes_of(number); }
std::string tuple(const std::string& items) { return '(' + items + 't'; }
std::string global(const std::string& module, std::string_view name) {
  return ('c' + module + '\n').append(name) + '\n';
}

std::string integers(std::span<const int64_t> numbers) {
  std::string items;
  for (const int64_t number : numbers) items += integer(number);
  return tuple(items);
}

}  // namespace

TorchWriter::TorchWriter(const fs::path& path) : zip_(path), pickle_(std::string(kStart) + kEmptyDict) {}

void TorchWriter::open_dict(std::string_view key) { pickle_ += string(key) + kEmptyDict; }

void TorchWriter::close_dict() { pickle_ += kSetItem; }

void TorchWriter::add_text(std::string_view key, std::string_view text) {
  pickle_ += string(key) + string(text) + kSetItem;
}

void TorchWriter::add_integer(std::string_view key, int64_t number) {
  pickle_ += string(key) + integer(number) + kSetItem;
}

void TorchWriter::add_real(std::string_view key, double number) {
  std::string big_endian = bytes_of(number);
  std::ranges::reverse(big_endian);
  pickle_ += string(key) + 'G' + big_endian + kSetItem;
}

void TorchWriter::add_tensor(std::string_view key, const ElementType& type, std::span<const int64_t> shape,
                             std::string_view data) {
  const std::string number = std::to_string(storages_++);
  zip_.add("model/data/" + number, data);
  StoredTensor dense{nullptr, &type, {shape.begin(), shape.end()}, {}};
  dense.fit_into(data.size());
  const std::string storage = tuple(string("storage") + global("torch", type.torch_storage) + string(number) +
                                    string("cpu") + integer(static_cast<int64_t>(data.size() / type.bytes)));
  const std::string no_hooks = global("collections", "OrderedDict") + tuple("") + kCall;
  pickle_ +=
      string(key) + global("torch._utils", "_rebuild_tensor_v2") +
      tuple(storage + kPersistentId + integer(0) + integers(shape) + integers(dense.strides) + kFalse + no_hooks) +
      kCall + kSetItem;
}

void TorchWriter::finish() {
  zip_.add("model/data.pkl", pickle_ + kStop);
  zip_.add("model/byteorder", "little");
  zip_.add("model/version", "3\n");
  zip_.finish();
}

bool TorchWriter::wrote(const File& file) {
  // Every PyTorch that records the byte order also adds an id.
  const std::map<std::string, ZipEntry> entries = list_zip(file);
  return entries.contains("model/byteorder") && !entries.contains("model/.data/serialization_id");
}

}  // namespace cognate::archives
