#include "data/discover/file_uses.h"

#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "data/discover/folder_walk.h"
#include "data/discover/own_files.h"
#include "data/readers/input_stream.h"
#include "syntax/language.h"

namespace cognate::data {
namespace {

using FileIdentity = std::pair<dev_t, ino_t>;

std::optional<FileIdentity> identity_of(const fs::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileIdentity(status.st_dev, status.st_ino);
}

/// Where `Staged` would write.
fs::path real_path(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::absolute(path), error);
  if (error) throw InputError("{}: {}; choose another path", printable(path.string()), error.message());
  return real.has_filename() ? real : real.parent_path();
}

bool lies_within(const fs::path& path, const fs::path& folder) {
  const fs::path inner = real_path(path);
  const fs::path outer = real_path(folder);
  return std::ranges::mismatch(inner, outer).in2 == outer.end();
}

std::string shown(const fs::path& output) { return output.empty() ? "standard output" : printable(output.string()); }

}  // namespace

void FileUses::read(const fs::path& path, std::string_view role) {
  if (identity_of(path)) named_.push_back({path, role});
}

void FileUses::read(const CorpusReader& corpus) {
  for (const Source& source : corpus.sources()) read(source.input);
  for (const CorpusFile* file : corpus.files()) {
    found_.push_back(file->path);
    found_.insert(found_.end(), file->companions.begin(), file->companions.end());
  }
}

void FileUses::check() const {
  check_pipes();
  for (auto output = outputs_.begin(); output != outputs_.end(); ++output) {
    check_not_read(output->path);
    if (output->path.empty()) continue;
    for (auto other = outputs_.begin(); other != output; ++other) {
      if (other->path.empty() || !(lies_within(output->path, other->path) || lies_within(other->path, output->path))) {
        continue;
      }
      throw InputError("the {} and the {} would both be written to {}; give two files", other->kind.noun,
                       output->kind.noun, shown(output->path));
    }
    check_replaceable(*output);
    if (output->kind.is_corpus) warn_if_among_rows(output->path);
  }
}

void FileUses::check_pipes() const {
  std::set<std::optional<FileIdentity>> pipes;
  for (const auto& [path, role] : named_) {
    if (!fs::is_other(path) || fs::is_character_file(path) || pipes.insert(identity_of(path)).second) continue;
    throw InputError("{} is a pipe, and would have to be read twice; save it as a file", printable(path.string()));
  }
}

void FileUses::check_not_read(const fs::path& output) const {
  const fs::path place = output.empty() ? "/proc/self/fd/1" : output;
  const std::optional<FileIdentity> identity = identity_of(place);
  if (!identity || fs::is_other(place)) return;
  const auto check_differs = [&](const fs::path& input, std::string_view role) {
    if (identity_of(input) != identity) return;
    throw InputError("{} is both {} and the output{}; choose another path", printable(input.string()), role,
                     input == output ? "" : ", " + shown(output));
  };
  for (const auto& [input, role] : named_) check_differs(input, role);
  for (const std::string& input : found_) check_differs(input, "an input");
  if (!fs::is_directory(place)) return;
  for (const auto& [input, role] : named_) {
    if (!lies_within(input, place)) continue;
    throw InputError("{} is {}, and lies in the output, {}; choose another path", printable(input.string()), role,
                     shown(output));
  }
}

void FileUses::check_replaceable(const Output& output) const {
  const auto& [path, kind] = output;
  if (!identity_of(path) || fs::is_other(path)) return;
  if (is_checkpoint_folder(path)) throw InputError("{} is a checkpoint; choose another output", shown(path));
  const fs::path real = real_path(path);
  if (is_model_folder(real.parent_path()) && syntax::is_any(real.extension().string(), {".safetensors", ".model"})) {
    throw InputError("{} is part of a model; choose another output", shown(path));
  }
  if (kind.likeness == nullptr) return;
  if (fs::is_directory(path)) throw InputError("{} is a folder; give a file name", shown(path));
  const Likeness likeness = fs::is_empty(path) ? Likeness::kSure : kind.likeness(InputStream(path).peek());
  const bool may_be_one = likeness == Likeness::kPossible;
  const bool is_named_so = syntax::is_listed(lower_case(real.extension().string()), syntax::split_list(kind.endings));
  const bool is_guarded = is_run_folder(real.parent_path()) || std::ranges::any_of(named_, [&](const Input& input) {
                            return lies_within(path, input.path);
                          });
  if (likeness == Likeness::kSure || (is_guarded ? may_be_one && is_named_so : may_be_one || is_named_so)) return;
  throw InputError("{} exists, and may hold more than Cognate's {}; choose another output, or delete it first",
                   shown(path), kind.noun);
}

void FileUses::warn_if_among_rows(const fs::path& output) const {
  if (!is_named_as_json_lines(output.string())) return;
  const auto folder = identity_of(real_path(output).parent_path());
  const auto is_neighbour = [&](const std::string& file) {
    return is_named_as_json_lines(file) && std::ranges::count(named_, fs::path(file), &Input::path) == 0 &&
           identity_of(fs::path(file).parent_path()) == folder;
  };
  if (std::ranges::none_of(found_, is_neighbour)) return;
  spdlog::warn("{} lies among the rows that are read, so a later command on that folder will read it too",
               shown(output));
}

}  // namespace cognate::data
