#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace cognate {

namespace fs = std::filesystem;

/// An open file. Failing to open is an InputError; later failures, such as a full disk, are std::system_error.
class File {
 public:
  /// `flags` are those of open(2).
  File(fs::path path, int flags);
  File(File&& other) noexcept;
  File& operator=(File&&) = delete;
  ~File();

  const fs::path& path() const { return path_; }
  uint64_t size() const;
  /// Fewer than `size` bytes only at the end of the file.
  size_t read(void* buffer, size_t size);
  /// Exactly `size` bytes. Thread-safe.
  void read_at(uint64_t offset, void* buffer, size_t size) const;
  void write(std::string_view bytes);
  void write_at(uint64_t offset, std::string_view bytes);
  void sync();
  /// Takes an exclusive lock, which ends with this object or its process. False if it is held elsewhere.
  bool try_lock();

 private:
  friend class Mapping;
  friend class ProgramOutput;
  fs::path path_;
  int descriptor_;
};

/// All of a file, mapped to be read. It may be replaced by a rename meanwhile, but not cut short.
class Mapping {
 public:
  explicit Mapping(const File& file);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  std::string_view bytes() const { return {static_cast<const char*>(start_), size_}; }

 private:
  size_t size_;
  void* start_ = nullptr;
};

/// A file or folder that is written under a hidden name and appears whole at `target`, or not at all.
class Staged {
 public:
  explicit Staged(const fs::path& target);
  Staged(const Staged&) = delete;
  Staged& operator=(const Staged&) = delete;
  ~Staged();

  /// Where to write. Its parent folder exists; the path itself does not.
  const fs::path& path() const { return staged_; }
  /// Syncs what was written and renames it, replacing what `target` holds.
  void commit();

  /// Deletes what killed processes left in `folder`. Only for a folder that no other process writes to.
  static void remove_leftovers(const fs::path& folder);

 private:
  fs::path target_;
  fs::path staged_;
};

/// The whole file; one of more than `limit` bytes is refused.
std::string read_file(const fs::path& path, uint64_t limit);
void write_new_file(const fs::path& path, std::string_view bytes);
void write_file_atomically(const fs::path& path, std::string_view bytes);
/// A new file in `folder` that has no name, so that it is gone when it is closed or its process is killed. With no
/// folder given it is in TMPDIR, or else /var/tmp, since /tmp is often held in memory.
File open_nameless_file(const fs::path& folder);
/// Creates a folder and its parents; failure is an InputError.
void make_folder(const fs::path& path);
/// Deletes a file or folder such that a kill leaves it whole or gone.
void remove_atomically(const fs::path& path);
/// XXH3 of the content.
uint64_t hash_file(const fs::path& path);

}  // namespace cognate
