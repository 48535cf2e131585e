#pragma once

#include "base/files.h"
#include "report/run_files.h"
#include "train/config/config.h"

namespace cognate::train {

/// A run's folder, which this process alone may write to for as long as this object lasts.
class RunFolder {
 public:
  static constexpr const char* kConfigFile = report::kConfigFile;
  static constexpr const char* kCacheFolder = "corpus-cache";

  /// Refuses a folder that holds a run, or anything under a name that this run will write.
  static RunFolder create(const Config& config);
  /// These refuse a folder that holds none.
  static void check(const fs::path& path);
  static RunFolder open(const fs::path& path);

  const fs::path& path() const { return path_; }
  fs::path metrics_file() const { return path_ / report::kMetricsFile; }
  static fs::path best_link(const fs::path& run) { return run / "best"; }
  static fs::path profile_file(const fs::path& run) { return run / "profile.json"; }
  fs::path cache_folder() const { return path_ / kCacheFolder; }

  /// Refuses to go on if a profile would replace a file that is none.
  void check_profile_is_ours() const;
  void write_config(const std::string& yaml) const;
  /// Makes `best` a link to the checkpoint of this step, if that exists.
  void mark_best(int64_t step);
  /// Deletes the checkpoints up to `newest` but for the last `keep`. Any after it are damaged, and do not count.
  /// It spares the one that `best` links to, and any that holds files of the user's.
  void prune_checkpoints(const fs::path& newest, int64_t keep) const;
  /// If the run has no checkpoint, removes its files, so that the folder can be used again.
  void abandon_if_unsaved() const;

 private:
  explicit RunFolder(const fs::path& path);

  fs::path path_;
  File lock_;
  fs::path best_;  // where the link leads, or would if it could be made
};

}  // namespace cognate::train
