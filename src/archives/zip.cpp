#include "archives/zip.h"

#include <fcntl.h>
#include <zlib.h>

#include <algorithm>

#include "archives/readers.h"
#include "base/error.h"
#include "base/text.h"

namespace cognate::archives {
namespace {

constexpr std::string_view kLocalMark = "PK\3\4";
constexpr std::string_view kEntryMark = "PK\1\2";
constexpr std::string_view kEndMark = "PK\5\6";
constexpr std::string_view kEnd64Mark = "PK\6\6";
constexpr std::string_view kLocatorMark = "PK\6\7";
constexpr size_t kLocalBytes = 30;
constexpr size_t kEntryBytes = 46;
constexpr size_t kEndBytes = 22;
constexpr size_t kEnd64Bytes = 56;
constexpr size_t kLocatorBytes = 20;
constexpr uint64_t kSeeZip64 = 0xffffffff;
constexpr uint64_t kZip64Version = 45;

uint32_t checksum(std::string_view data) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(data.data()), data.size());
}

std::string read_directory(const File& file) {
  constexpr uint64_t kMaxDirectoryBytes = 64 << 20;
  const uint64_t reach = std::min<uint64_t>(file.size(), kLocatorBytes + kEndBytes + 0xffff);
  const std::string tail = read_range(file, file.size() - reach, reach);
  const size_t end = tail.size() < kEndBytes ? std::string::npos : tail.rfind(kEndMark, tail.size() - kEndBytes);
  if (end == std::string::npos) refuse(file, "the directory at the end of the zip archive is missing");
  uint64_t size = number_at(tail, end + 12, 4);
  uint64_t offset = number_at(tail, end + 16, 4);
  if (end >= kLocatorBytes && tail.compare(end - kLocatorBytes, 4, kLocatorMark) == 0) {
    const std::string wide = read_range(file, number_at(tail, end - kLocatorBytes + 8, 8), kEnd64Bytes);
    if (!wide.starts_with(kEnd64Mark)) refuse(file, "the zip archive's directory is not where it is stated to be");
    size = number_at(wide, 40, 8);
    offset = number_at(wide, 48, 8);
  }
  if (size > kMaxDirectoryBytes) refuse(file, "the zip archive's directory is stated to be over 64 MiB");
  return read_range(file, offset, size);
}

/// Those of `numbers` that did not fit in 32 bits follow one another in an extra field.
void widen(std::string_view extras, std::initializer_list<uint64_t*> numbers) {
  while (extras.size() >= 4 && number_at(extras, 0, 2) != 1) {
    extras.remove_prefix(std::min<size_t>(extras.size(), 4 + number_at(extras, 2, 2)));
  }
  size_t at = 4;
  for (uint64_t* number : numbers) {
    if (*number != kSeeZip64 || at + 8 > extras.size()) continue;
    *number = number_at(extras, at, 8);
    at += 8;
  }
}

/// Pairs of a number and its size in bytes.
std::string pack(std::initializer_list<std::pair<uint64_t, size_t>> fields) {
  std::string bytes;
  for (const auto& [number, size] : fields) bytes.append(reinterpret_cast<const char*>(&number), size);
  return bytes;
}

}  // namespace

std::map<std::string, ZipEntry> list_zip(const File& file) {
  const std::string directory = read_directory(file);
  std::map<std::string, ZipEntry> entries;
  for (std::string_view rest = directory; !rest.empty();) {
    const size_t name_size = number_at(rest, 28, 2);
    const size_t extras_size = number_at(rest, 30, 2);
    const size_t whole = kEntryBytes + name_size + extras_size + number_at(rest, 32, 2);
    if (!rest.starts_with(kEntryMark) || whole > rest.size()) refuse(file, "the zip archive's directory is malformed");
    const std::string name(rest.substr(kEntryBytes, name_size));
    uint64_t packed = number_at(rest, 20, 4);
    uint64_t size = number_at(rest, 24, 4);
    uint64_t local = number_at(rest, 42, 4);
    widen(rest.substr(kEntryBytes + name_size, extras_size), {&size, &packed, &local});
    if (number_at(rest, 10, 2) != 0 || (number_at(rest, 8, 2) & 1) != 0) {
      throw InputError(
          "{} is a compressed or encrypted zip archive, which torch.save never writes; unpack it and give "
          "the model inside",
          printable(file.path().string()));
    }
    const std::string header = read_range(file, local, kLocalBytes);
    const uint64_t offset = local + kLocalBytes + number_at(header, 26, 2) + number_at(header, 28, 2);
    if (!header.starts_with(kLocalMark) || packed != size || offset > file.size() || size > file.size() - offset) {
      refuse(file, "the entry " + name + " is not where it is stated to be");
    }
    entries[name] = {offset, size, static_cast<uint32_t>(number_at(rest, 16, 4))};
    rest.remove_prefix(whole);
  }
  return entries;
}

std::string read_zip_entry(const File& file, const ZipEntry& entry) {
  constexpr uint64_t kMaxBytes = 1 << 30;
  if (entry.size > kMaxBytes) refuse(file, "its index is stated to be over 1 GiB");
  std::string data = read_range(file, entry.offset, entry.size);
  // PyTorch can be told to write no checksums.
  if (entry.checksum != 0 && checksum(data) != entry.checksum) refuse(file, "an entry does not match its checksum");
  return data;
}

ZipWriter::ZipWriter(const fs::path& path) : file_(path, O_WRONLY | O_CREAT | O_EXCL) {}

void ZipWriter::add(const std::string& name, std::string_view data) {
  constexpr uint64_t kFirstDay = 0x21;  // of 1980
  constexpr uint64_t kPaddingField = 0x4246;
  const std::string shared = pack({{kZip64Version, 2}, {0, 6}, {kFirstDay, 2}, {checksum(data), 4}}) +
                             pack({{kSeeZip64, 4}, {kSeeZip64, 4}, {name.size(), 2}});
  const std::string sizes = pack({{data.size(), 8}, {data.size(), 8}});
  std::string extras = pack({{1, 2}, {sizes.size(), 2}}) + sizes;
  const size_t padding = -(written_ + kLocalBytes + name.size() + extras.size() + 4) % 64;
  extras += pack({{kPaddingField, 2}, {padding, 2}}) + std::string(padding, 'Z');
  const std::string header = std::string(kLocalMark) + shared + pack({{extras.size(), 2}}) + name + extras;
  file_.write(header);
  file_.write(data);
  directory_ += std::string(kEntryMark) + pack({{kZip64Version, 2}}) + shared +
                pack({{28, 2}, {0, 6}, {0, 4}, {kSeeZip64, 4}}) + name + pack({{1, 2}, {24, 2}}) + sizes +
                pack({{written_, 8}});
  written_ += header.size() + data.size();
  ++count_;
}

void ZipWriter::finish() {
  file_.write(directory_);
  file_.write(std::string(kEnd64Mark) + pack({{kEnd64Bytes - 12, 8}, {kZip64Version, 2}, {kZip64Version, 2}, {0, 8}}) +
              pack({{count_, 8}, {count_, 8}, {directory_.size(), 8}, {written_, 8}}));
  file_.write(std::string(kLocatorMark) + pack({{0, 4}, {written_ + directory_.size(), 8}, {1, 4}}));
  file_.write(std::string(kEndMark) + pack({{0, 4}, {0xffff, 2}, {0xffff, 2}, {kSeeZip64, 4}, {kSeeZip64, 4}, {0, 2}}));
}

}  // namespace cognate::archives
