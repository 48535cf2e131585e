#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "hub/environment.h"

namespace cognate::hub {

/// Whether this is written `hf:...`, and so is no path.
inline bool is_address(std::string_view name) { return name.starts_with("hf:"); }

/// One commit of a model on the Hugging Face Hub, in the cache that Hugging Face's own client uses.
class Repository {
 public:
  /// `address` is `hf:owner/name`, with an optional `@revision`. If the hub cannot be reached, it uses the cache.
  explicit Repository(std::string address);

  /// Holds the files fetched so far.
  fs::path folder() const { return root_ / "snapshots" / commit_; }
  /// Brings a file into `folder()` if it is not there. False if the model has no such file.
  bool fetch(const std::string& name) const;

 private:
  void find_commit(const std::string& revision);
  std::string url(const std::string& revision, const std::string& name) const;
  void download(const std::string& name, const fs::path& blob, std::optional<uint64_t> size) const;

  Environment environment_;
  std::string address_;
  std::string id_;
  fs::path root_;
  std::string commit_;
};

}  // namespace cognate::hub
