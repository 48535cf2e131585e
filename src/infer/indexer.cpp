#include "infer/indexer.h"

#include <spdlog/spdlog.h>
#include <spdlog/stopwatch.h>

#include <algorithm>
#include <future>
#include <unordered_map>

#include "base/error.h"
#include "base/hash.h"
#include "base/process/console.h"
#include "base/process/variables.h"
#include "base/text.h"
#include "data/readers/file_reader.h"
#include "infer/file_change.h"

namespace cognate::infer {
namespace {

/// Brings an index up to date one file at a time. After each `flush` it is whole, and can be saved.
class Update {
 public:
  /// `other` is the same folder's index of the other kind of text, which shares the functions without a description.
  Update(const ChunkEmbedder& embedder, IndexedText text, Index& index, std::span<const IndexedFile> gone,
         const Index& other)
      : embedder_(embedder), text_(text), index_(index) {
    remember(index.files);
    remember(gone);  // they may have been renamed
    if (other.format != index.format) return;
    remember(other.files);
    index.storage.insert(index.storage.end(), other.storage.begin(), other.storage.end());
  }

  void read(const data::CorpusFile& source, IndexedFile& file) {
    file.functions.clear();
    file.fault.clear();
    file.skipped.clear();
    std::vector<std::pair<size_t, std::string>> outer;  // each with its place in `functions`
    const auto reader = data::open_source_file(source, {.describe = true});
    while (const auto item = reader->next()) {
      if (const auto* broken = std::get_if<data::Broken>(&*item)) {
        file.fault = fmt::format("{}: {}", broken->line, broken->reason);
      }
      if (const auto* skipped = std::get_if<data::Skipped>(&*item)) {
        file.skipped[skipped->noun] += skipped->count;
        if (!skipped->fault.empty()) file.fault = skipped->fault;
      }
      const auto* record = std::get_if<data::Record>(&*item);
      if (record == nullptr) continue;
      const std::string_view code = record->text("code");
      const std::string text = std::string(text_ == IndexedText::kCode ? "" : record->text("header")).append(code);
      IndexedFunction function{std::string(record->text("name")),
                               record->line,
                               record->line + std::ranges::count(code, '\n'),
                               0,
                               hash_bytes(text),
                               {}};
      if (record->text("qualified_name") != function.name) function.qualified_name = record->text("qualified_name");
      while (!outer.empty() && (file.functions[outer.back().first].last_line < function.last_line ||
                                outer.back().second.find(code, 1) == std::string::npos)) {
        outer.pop_back();
      }
      for (const auto& around : outer) ++file.functions[around.first].inner;
      outer.emplace_back(file.functions.size(), code);
      if (known_.try_emplace(function.hash).second) wait_for_vectors(text, record->text("language"));
      file.functions.push_back(std::move(function));
    }
    unfinished_.push_back(&file);
  }

  void flush() {
    embed_waiting();
    for (IndexedFile* file : std::exchange(unfinished_, {})) {
      for (IndexedFunction& function : file->functions) function.vectors = known_.at(function.hash);
    }
  }

  int64_t embedded() const { return embedded_; }
  int64_t chunked() const { return chunked_; }

 private:
  void remember(std::span<const IndexedFile> files) {
    for (const IndexedFile& file : files) {
      for (const IndexedFunction& function : file.functions) known_.emplace(function.hash, function.vectors);
    }
  }

  void wait_for_vectors(std::string_view code, std::string_view language) {
    constexpr size_t kBatchBytes = 256 << 10;
    waiting_.emplace_back(code);
    languages_.emplace_back(language);
    waiting_bytes_ += code.size();
    if (waiting_bytes_ >= kBatchBytes) embed_waiting();
  }

  void embed_waiting() {
    if (waiting_.empty()) return;
    const ChunkEmbedder::Vectors vectors = embedder_.embed_code(waiting_, languages_);
    for (size_t i = 0; i < waiting_.size(); ++i) {
      const auto rows = std::make_shared<const std::string>(index_.format.encode(vectors.of_text[i]));
      index_.storage.push_back(rows);
      known_[hash_bytes(waiting_[i])] = *rows;
      chunked_ += index_.format.count(*rows) > 1;
    }
    embedded_ += std::ssize(waiting_);
    waiting_.clear();
    languages_.clear();
    waiting_bytes_ = 0;
  }

  const ChunkEmbedder& embedder_;
  IndexedText text_;
  Index& index_;
  std::unordered_map<uint64_t, std::string_view> known_;  // by the text's hash; empty while it waits
  std::vector<std::string> waiting_;
  std::vector<std::string> languages_;  // of those
  size_t waiting_bytes_ = 0;
  std::vector<IndexedFile*> unfinished_;
  int64_t embedded_ = 0;
  int64_t chunked_ = 0;
};

/// Where one index is kept. Its name is a hash of the folder, a dash, and the model's fingerprint.
struct Shelf {
  fs::path path;
  IndexOrigin origin;

  void save(const Index& index) const try {
    write_index(index, origin, path);
    const std::string name = path.filename().string();
    const std::string folder = name.substr(0, name.find('-') + 1);
    const auto long_ago = fs::file_time_type::clock::now() - std::chrono::hours(1);
    for (const auto& other : fs::directory_iterator(path.parent_path())) {
      const std::string other_name = other.path().filename().string();
      std::error_code gone;  // another search may be at work
      const bool replaced =
          other_name != name && other_name.starts_with(folder) && model_of_index(other) == origin.model;
      const bool half_written = other_name.starts_with("." + folder) && other.last_write_time(gone) < long_ago;
      if (replaced || half_written) fs::remove(other, gone);
    }
  } catch (const std::runtime_error& error) {
    spdlog::warn("the index is not saved: {}. To keep it elsewhere, add --index DIR", error.what());
  }

  /// While the caller uses the index, whose end waits for it.
  void save_meanwhile(Index& index) const {
    std::future<void> saving = std::async(std::launch::async, [shelf = *this, copy = index] { shelf.save(copy); });
    index.storage.push_back(std::make_shared<std::future<void>>(std::move(saving)));
  }
};

/// Makes `index` list the files of `sources`, in order, with what it knew of each. Gives those that are gone.
std::vector<IndexedFile> align(Index& index, const std::vector<data::CorpusFile>& sources, const fs::path& root) {
  std::unordered_map<std::string, IndexedFile> earlier;
  for (IndexedFile& file : index.files) std::swap(earlier[file.path], file);
  index.files.clear();
  const size_t prefix = (root / "").native().size();
  for (const data::CorpusFile& source : sources) {
    std::string path = source.found ? source.path.substr(prefix) : "";
    const auto known = earlier.extract(path);
    index.files.emplace_back(known ? std::move(known.mapped()) : IndexedFile()).path = std::move(path);
  }
  std::vector<IndexedFile> gone;
  gone.reserve(earlier.size());
  for (auto& entry : earlier) gone.push_back(std::move(entry.second));
  return gone;
}

fs::path root_of(const fs::path& place) { return fs::weakly_canonical(fs::absolute(place)); }

/// Leaves the files that are not excluded, with paths that start as `place` does. Gives what was skipped.
Tally present(Index& index, const fs::path& place, const std::vector<bool>& is_excluded, Tally skipped) {
  std::vector<IndexedFile> kept;
  for (size_t i = 0; i < index.files.size(); ++i) {
    IndexedFile& file = index.files[i];
    add_to(skipped, is_excluded[i] ? Tally{{"excluded file", 1}} : file.skipped);
    file.path = (file.path.empty() ? place : place / file.path).string();
    if (!is_excluded[i]) kept.push_back(std::move(file));
  }
  index.files = std::move(kept);
  return skipped;
}

void report_faults(const Index& index) {
  constexpr int64_t kNamed = 5;
  int64_t faults = 0;
  for (const IndexedFile& file : index.files) {
    if (!file.fault.empty() && ++faults <= kNamed)
      spdlog::warn("{}:{}; skipped", printable(file.path), printable(file.fault));
  }
  if (faults > kNamed) spdlog::warn("{} files in all were skipped for such faults", faults);
}

}  // namespace

Indexer::Indexer(const ChunkEmbedder& embedder, std::string model_name, const fs::path& store, data::Included include,
                 IndexedText text)
    : embedder_(embedder),
      model_name_(std::move(model_name)),
      fingerprint_(embedder.fingerprint()),
      store_(store.empty() ? path_in({"COGNATE_CACHE"}, user_cache_folder() / "cognate") / "indexes" : store),
      include_(include),
      text_(text) {
  if (std::error_code missing; fs::exists(store, missing) && !fs::is_directory(store)) {
    throw InputError("--index is {}, which is a file; give a folder", printable(store.string()));
  }
}

std::vector<Index> Indexer::update(std::span<const std::string> places, data::Exclusions& excluded) const {
  std::vector<data::InputFiles> listings;  // all first, so that a wrong path is refused at once
  listings.reserve(places.size());
  for (const std::string& place : places) listings.push_back(data::list_sources(root_of(place), include_));
  std::vector<Index> indexes;
  indexes.reserve(places.size());
  for (const data::InputFiles& listed : listings) indexes.push_back(update(places[indexes.size()], listed, excluded));
  return indexes;
}

fs::path Indexer::stem_for(std::span<const std::string> places, bool with_model) const {
  uint64_t hash = hash_bytes(with_model ? model_name_ : "");
  for (const std::string& place : places) hash = hash_bytes(root_of(place).native(), hash);
  return store_ / "clones" / to_hex(hash);
}

fs::path Indexer::path_of_index(const fs::path& root, IndexedText text) const {
  // One bit for each choice of what the index holds.
  const uint64_t choice =
      include_.ignored + 2 * include_.minified + 4 * include_.vendored + 8 * static_cast<uint64_t>(text);
  return store_ / fmt::format("{}-{}.index", to_hex(hash_bytes(root.native(), choice)), to_hex(fingerprint_));
}

Index Indexer::update(const fs::path& place, const data::InputFiles& listed, data::Exclusions& excluded) const {
  constexpr double kSecondsBetweenSaves = 60;
  const fs::path root = root_of(place);
  const Shelf shelf{path_of_index(root, text_), {root.string(), model_name_, fingerprint_}};
  Index index = read_index(shelf.path, fingerprint_).value_or(Index());
  if (index.format != embedder_.row_format()) index = {embedder_.row_format(), {}, {}};
  const bool was_stored = !index.files.empty();
  const std::vector<IndexedFile> gone = align(index, listed.files, root);

  std::optional<Update> update;
  spdlog::stopwatch unsaved;
  int64_t files_read = 0;
  bool has_changed = !gone.empty();
  std::vector<bool> is_excluded(listed.files.size());
  for (size_t i = 0; i < listed.files.size(); ++i) {
    is_excluded[i] = excluded.exclude(place, index.files[i].path);
    const Change change = is_excluded[i] ? Change::kNone : note_change(listed.files[i], index.files[i]);
    has_changed |= change != Change::kNone;
    if (change != Change::kContent) continue;
    if (!update) {
      const IndexedText other = text_ == IndexedText::kCode ? IndexedText::kWithDescription : IndexedText::kCode;
      update.emplace(embedder_, text_, index, gone,
                     read_index(path_of_index(root, other), fingerprint_).value_or(Index()));
    }
    update->read(listed.files[i], index.files[i]);
    confirm_content(listed.files[i], index.files[i]);
    ++files_read;
    show_status(
        fmt::format("indexing: file {} of {}, {} functions embedded", i + 1, listed.files.size(), update->embedded()));
    if (unsaved.elapsed().count() < kSecondsBetweenSaves) continue;
    update->flush();
    shelf.save(index);
    spdlog::info("indexed {} of {} files", i + 1, listed.files.size());
    unsaved.reset();
  }
  if (update) update->flush();
  show_status("");
  if (has_changed) was_stored ? shelf.save_meanwhile(index) : shelf.save(index);

  const Tally skipped = present(index, place, is_excluded, listed.skipped);
  int64_t functions = 0;
  for (const IndexedFile& file : index.files) functions += std::ssize(file.functions);
  report_faults(index);
  spdlog::info("{}: {} in {}; read {} and embedded {}{}{}", printable(place.string()), counted(functions, "function"),
               counted(std::ssize(index.files), "file"), counted(files_read, "file"),
               counted(update ? update->embedded() : 0, "function"),
               update && update->chunked() > 0 ? fmt::format(", {} of them in chunks", update->chunked()) : "",
               skipped.empty() ? "" : "; skipped " + printable(data::describe_skipped(skipped), 1000));
  return index;
}

}  // namespace cognate::infer
