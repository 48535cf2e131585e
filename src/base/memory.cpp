#include "base/memory.h"

#include <spdlog/fmt/fmt.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>
#include <map>
#include <sstream>

#include "base/text.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace cognate {
namespace {

/// The number after `label` at the start of a line; with no label, the file's first.
std::optional<int64_t> read_number(const std::filesystem::path& path, const std::string& label = "") {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    int64_t number = 0;
    if (line.starts_with(label) && std::istringstream(line.substr(label.size())) >> number) return number;
  }
  return std::nullopt;
}

/// Cached files count as used, but the kernel drops them before it enforces the limit.
int64_t room_in_cgroup(const std::filesystem::path& folder, bool unified) {
  const auto limit = read_number(folder / (unified ? "memory.max" : "memory.limit_in_bytes"));
  if (!limit) return INT64_MAX;
  int64_t used = read_number(folder / (unified ? "memory.current" : "memory.usage_in_bytes")).value_or(0);
  for (const char* list : {"active_file ", "inactive_file "}) {
    used -= read_number(folder / "memory.stat", std::string(unified ? "" : "total_") + list).value_or(0);
  }
  return *limit - std::clamp<int64_t>(used, 0, *limit);
}

}  // namespace

uint64_t resident_bytes() {
  uint64_t total_pages = 0;
  uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> total_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

int64_t available_bytes(const std::filesystem::path& root) {
  const auto free_kib = read_number(root / "proc/meminfo", "MemAvailable:");
  int64_t room = free_kib ? *free_kib * 1024 : sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    // A limit may be set at any level. In a container the top of the mount is the container's own group.
    std::filesystem::path folder = root / (unified ? "sys/fs/cgroup" : "sys/fs/cgroup/memory");
    const std::filesystem::path group = line.substr(std::min(line.find('/'), line.size()));
    room = std::min(room, room_in_cgroup(folder, unified));
    for (const auto& part : group.relative_path()) room = std::min(room, room_in_cgroup(folder /= part, unified));
  }
  return room;
}

void keep_heaps_small() {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 1 << 20);
  mallopt(M_TRIM_THRESHOLD, 2 << 20);
#endif
}

void release_freed_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

std::optional<int64_t> parse_bytes(std::string_view text) {
  static const std::map<std::string, double> units{
      {"", 1},         {"b", 1},   {"k", 1e3},  {"kb", 1e3}, {"kib", 0x1p10}, {"m", 1e6},      {"mb", 1e6},
      {"mib", 0x1p20}, {"g", 1e9}, {"gb", 1e9}, {"t", 1e12}, {"tb", 1e12},    {"gib", 0x1p30}, {"tib", 0x1p40}};
  std::string plain = lower_case(text);
  std::erase_if(plain, [](char letter) { return letter == '_' || letter == ' '; });
  double number = 0;
  const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), number);
  const auto unit = units.find(end);
  if (error != std::errc() || unit == units.end()) return std::nullopt;
  number *= unit->second;
  return number >= 0 && number < 0x1p62 ? std::optional(std::llround(number)) : std::nullopt;
}

std::string describe_bytes(int64_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (size >= 1e9) return fmt::format("{:.2f} GB", size / 1e9);
  return fmt::format("{:.{}f} MB", size / 1e6, size < 1e7 ? 1 : 0);
}

}  // namespace cognate
