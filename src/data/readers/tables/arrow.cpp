#include "data/readers/tables/arrow.h"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <atomic>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace cognate::data {
namespace {

struct ArrowKind {
  std::string_view signature;
  std::string_view name;
};

/// In the order of tables::Format.
constexpr std::array<ArrowKind, 4> kArrowKinds{
    {{"PAR1", "Parquet"}, {"ARROW1", "Arrow"}, {"\xff\xff\xff\xff", "Arrow"}, {"\x28\xb5\x2f\xfd", "zstd"}}};

std::atomic<bool> arrow_is_loaded = false;

/// It is found from the program or library that holds this code, so that an installation can move.
fs::path path_of_plugin() {
  Dl_info unused;
  link_map* holder = nullptr;
  dladdr1(&kArrowKinds, &unused, reinterpret_cast<void**>(&holder), RTLD_DL_LINKMAP);
  const fs::path binary = fs::canonical(holder->l_name[0] == '\0' ? "/proc/self/exe" : holder->l_name);
  return binary.parent_path().parent_path() / "lib" / "cognate" / "tables.so";
}

/// Gives Arrow's failures the file's name and a remedy.
class ExplainedDecoder final : public tables::Decoder {
 public:
  ExplainedDecoder(std::string path, tables::Format format)
      : path_(std::move(path)), name_(kArrowKinds[static_cast<size_t>(format)].name) {
    if (!fs::is_regular_file(path_))
      throw InputError("{}: {} cannot be read from a pipe; save it to a file", printable(path_), name_);
    void* plugin = dlopen(path_of_plugin().c_str(), RTLD_NOW | RTLD_LOCAL);
    if (plugin == nullptr) {
      throw InputError("{}: reading {} takes Arrow, which did not load ({}); build with it, or give JSON Lines",
                       printable(path_), name_, printable(dlerror(), 400));
    }
    arrow_is_loaded = true;
    const auto open = reinterpret_cast<decltype(&tables::cognate_open_decoder)>(dlsym(plugin, "cognate_open_decoder"));
    inner_.reset(explained([&] { return open(path_.c_str(), format); }));
  }

  size_t read(char* buffer, size_t size) override {
    return explained([&] { return inner_->read(buffer, size); });
  }

 private:
  template <typename Call>
  std::invoke_result_t<Call> explained(const Call& call) const {
    try {
      return call();
    } catch (const std::exception& error) {
      throw InputError("{}: the {} data is truncated or damaged ({}); copy or download the file again",
                       printable(path_), name_, printable(error.what()));
    }
  }

  std::string path_;
  std::string_view name_;
  std::unique_ptr<tables::Decoder> inner_;
};

}  // namespace

std::optional<tables::Format> arrow_format_of(std::string_view start) {
  for (size_t i = 0; i < kArrowKinds.size(); ++i) {
    if (start.starts_with(kArrowKinds[i].signature)) return static_cast<tables::Format>(i);
  }
  return std::nullopt;
}

std::unique_ptr<tables::Decoder> open_with_arrow(const std::string& path, tables::Format format) {
  return std::make_unique<ExplainedDecoder>(path, format);
}

int64_t arrow_library_bytes() {
  constexpr int64_t kResidentBytes = 32'000'000;
  return arrow_is_loaded ? kResidentBytes : 0;
}

}  // namespace cognate::data
