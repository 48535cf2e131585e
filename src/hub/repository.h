#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <vector>
#include "hub/http.h"

namespace cognate::hub {

/// Whether this is written `hf:...`, and so is no path.
inline bool is_address(std::string_view name) { return name.starts_with("hf:"); }

/// One commit of a model or a data set on the Hugging Face Hub, in the cache that Hugging Face's own client uses.
class Repository {
 public:
  /// `address` is `hf:owner/name`, with an optional `@revision`. If the hub cannot be reached, it uses the cache.
  explicit Repository(std::string address) : Repository(std::move(address), false, "") {}
  /// With `only_file`, the hub is not asked for its list of files.
  static Repository of_data_set(std::string address, const std::string& only_file) {
    return {std::move(address), true, only_file};
  }

  /// The paths of a data set's files, in order.
  std::vector<std::string> list() const;

  /// Holds the files fetched so far.
  fs::path folder() const { return root_ / "snapshots" / commit_; }
  /// Brings a file into `folder()` if it is not there. False if the model has no such file.
  bool fetch(const std::string& name) const;
  /// Whether `fetch` found no such file only because the hub could not be asked.
  bool is_unknown(const std::string& name) const;

 private:
  /// A doubtful hub has answered with a passing fault. It gets one round of tries for what the cache does not know.
  enum class Reach : uint8_t { kFull, kDoubtful, kNone };

  Repository(std::string address, bool is_data_set, std::string only_file);

  void find_commit(const std::string& revision);
  /// It keeps the list in the cache, and names the commit as the answer about a file would.
  Response ask_for_list(const std::string& revision) const;
  fs::path list_file(const std::string& commit) const { return root_ / ".lists" / commit; }
  /// It is not tried again if there is a `cached` copy to use, or no connection.
  Response ask_for_commit(const std::string& revision, bool cached) const;
  std::string url(const std::string& revision, const std::string& name) const;
  fs::path absence_mark(const std::string& name) const { return root_ / ".no_exist" / commit_ / name; }

  Environment environment_;
  std::string address_;
  bool is_data_set_;
  std::string only_file_;
  std::string id_;
  fs::path root_;
  std::string commit_;
  mutable Reach reach_ = Reach::kFull;
};

}  // namespace cognate::hub
