#include "train/checkpoint/run_folder.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "data/discover/own_files.h"
#include "data/readers/input_stream.h"
#include "data/store/record_store.h"
#include "formats/checkpoint.h"
#include "report/event_log.h"

namespace cognate::train {
namespace {

/// A link counts, wherever it leads.
bool is_taken(const fs::path& path) {
  std::error_code unreadable;
  return fs::exists(fs::symlink_status(path, unreadable));
}

[[noreturn]] void refuse_taken(const fs::path& path) {
  throw InputError("{} exists, and the run would replace it; move it away, or choose another run.dir",
                   printable(path.string()));
}

void check_is_free(const Config& config) {
  const fs::path run = config.run.dir;
  if (data::is_run_folder(run)) {
    throw InputError("{0} already holds a run; continue it with `cognate resume {0}`, or choose another run.dir",
                     printable(run.string()));
  }
  std::vector<fs::path> written = report::list_event_files(run);
  for (const char* name : {report::kConfigFile, report::kMetricsFile, report::kSamplesFile, RunFolder::kCacheFolder}) {
    written.push_back(run / name);
  }
  written.push_back(formats::checkpoints_folder(run));
  if (!config.spec().leaves_plain_encoder()) written.push_back(RunFolder::best_link(run));
  if (config.log.profile > 0) written.push_back(RunFolder::profile_file(run));
  if (const auto taken = std::ranges::find_if(written, is_taken); taken != written.end()) refuse_taken(*taken);
}

/// The checkpoint, if `link` is such a link as `mark_best` makes.
std::optional<fs::path> target_of(const fs::path& link) {
  std::error_code no_link;
  fs::path target = link.parent_path() / fs::read_symlink(link, no_link);
  if (no_link || target.parent_path() != formats::checkpoints_folder(link.parent_path())) return std::nullopt;
  return target;
}

/// Hidden files do not count, since file managers leave them. A checkpoint without a manifest is taken to be all ours.
bool holds_other_files(const fs::path& checkpoint) try {
  const Json listed =
      with_json_file(checkpoint / "manifest.json", [](const Json& manifest) { return manifest.at("xxh3"); });
  return std::ranges::any_of(fs::directory_iterator(checkpoint), [&](const fs::directory_entry& entry) {
    const std::string name = entry.path().filename().string();
    return !name.starts_with('.') && name != "manifest.json" && !listed.contains(name);
  });
} catch (const InputError&) {
  return false;
}

}  // namespace

RunFolder::RunFolder(const fs::path& path)
    : path_(path), lock_(path / ".lock", O_RDWR | O_CREAT), best_(target_of(best_link(path)).value_or("")) {
  if (!lock_.try_lock()) {
    throw InputError("{} is in use by another process; wait for it to end, or choose another run.dir",
                     printable(path.string()));
  }
}

RunFolder RunFolder::create(const Config& config) {
  const fs::path path = config.run.dir;
  make_folder(path);
  // The lock would make a folder with a user's config.yaml look like a run.
  if (!is_taken(path / ".lock")) check_is_free(config);
  RunFolder folder(path);
  check_is_free(config);
  return folder;
}

void RunFolder::check(const fs::path& path) {
  const bool has_checkpoints = fs::exists(path / kConfigFile) && !formats::list_checkpoints(path).empty();
  if (!(data::is_run_folder(path) || has_checkpoints) || formats::is_checkpoint(path)) {
    throw InputError("{} is not a run folder; give the run.dir of a run that `cognate pretrain` or `finetune` started",
                     printable(path.string()));
  }
}

RunFolder RunFolder::open(const fs::path& path) {
  check(path);
  RunFolder folder(path);
  Staged::remove_leftovers(formats::checkpoints_folder(path));
  if (!folder.best_.empty() && !fs::exists(folder.best_)) {
    fs::remove(best_link(path));
    folder.best_.clear();
  }
  return folder;
}

void RunFolder::check_profile_is_ours() const {
  const fs::path file = profile_file(path_);
  if (!is_taken(file)) return;
  const bool is_trace =
      fs::is_regular_file(file) && data::InputStream(file).peek().find("traceEvents") != std::string::npos;
  if (!is_trace) refuse_taken(file);
}

void RunFolder::write_config(const std::string& yaml) const { write_file_atomically(path_ / kConfigFile, yaml); }

void RunFolder::mark_best(int64_t step) {
  const fs::path checkpoint = formats::checkpoint_folder(path_, step);
  if (checkpoint == best_ || !fs::exists(checkpoint)) return;
  best_ = checkpoint;
  const fs::path link = best_link(path_);
  const fs::path staged = path_ / ".best";
  std::error_code error;
  if (target_of(staged)) fs::remove(staged, error);
  if (is_taken(link) && !target_of(link)) error = std::make_error_code(std::errc::file_exists);
  if (!error) fs::create_directory_symlink(checkpoint.lexically_relative(path_), staged, error);
  if (!error) fs::rename(staged, link, error);
  if (!error) return;
  spdlog::warn("cannot make the link {}: {}; the best checkpoint is {}", printable(link.string()), error.message(),
               printable(checkpoint.string()));
}

void RunFolder::prune_checkpoints(const fs::path& newest, int64_t keep) const {
  const std::vector<fs::path> all = formats::list_checkpoints(path_);
  const int64_t up_to_newest = std::ranges::find(all, newest) - all.begin() + 1;
  for (int64_t i = 0; i < up_to_newest - keep; ++i) {
    if (all[i] == best_) continue;
    if (!holds_other_files(all[i])) {
      remove_atomically(all[i]);
    } else if (i + 1 == up_to_newest - keep) {
      spdlog::info("{} is kept, since it holds files that the run did not make", printable(all[i].string()));
    }
  }
}

void RunFolder::abandon_if_unsaved() const {
  if (!formats::list_checkpoints(path_).empty()) return;
  std::error_code ignored;
  data::RecordStore::remove_copy(cache_folder());
  for (const fs::path& events : report::list_event_files(path_)) fs::remove(events, ignored);
  for (const fs::path& part : {metrics_file(), path_ / report::kSamplesFile, formats::checkpoints_folder(path_),
                               path_ / kConfigFile, path_ / ".lock"}) {
    fs::remove(part, ignored);
  }
}

}  // namespace cognate::train
