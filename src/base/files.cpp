#include "base/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <system_error>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"

namespace cognate {
namespace {

constexpr std::string_view kStagedSuffix = ".partial";
constexpr size_t kBlock = 1 << 16;

[[noreturn]] void fail(std::string_view verb, const fs::path& path) {
  const int code = errno;
  throw std::system_error(code, std::generic_category(), fmt::format("cannot {} {}", verb, printable(path.string())));
}

/// Repeats a read or write, given how many bytes are done, until all are or it gives none.
template <typename Call>
size_t transfer(size_t size, std::string_view verb, const fs::path& path, const Call& call) {
  size_t done = 0;
  while (done < size) {
    const ssize_t count = call(done);
    if (count == 0) break;
    if (count > 0) {
      done += count;
    } else if (errno != EINTR) {
      fail(verb, path);
    }
  }
  return done;
}

/// A name that nothing has yet.
fs::path hidden_sibling(const fs::path& path, std::string_view tag) {
  for (int taken = 0;; ++taken) {
    fs::path name = path.parent_path() / fmt::format(".{}.{}{}{}{}", path.filename().string(), tag, getpid(),
                                                     taken == 0 ? "" : fmt::format("-{}", taken), kStagedSuffix);
    if (std::error_code unseen; !fs::exists(fs::symlink_status(name, unseen))) return name;
  }
}

void sync_path(const fs::path& path) { File(path, O_RDONLY).sync(); }

}  // namespace

File::File(fs::path path, int flags)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ >= 0) return;
  if (errno == ENOSPC || errno == EDQUOT || errno == EIO) fail("open", path_);
  const std::string reason = std::generic_category().message(errno);
  throw InputError("{}: cannot open it: {}; check the path and its permissions", printable(path_.string()), reason);
}

File::File(File&& other) noexcept : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

uint64_t File::size() const {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0) fail("examine", path_);
  return status.st_size;
}

size_t File::read(void* buffer, size_t size) {
  return transfer(size, "read", path_,
                  [&](size_t done) { return ::read(descriptor_, static_cast<char*>(buffer) + done, size - done); });
}

void File::read_at(uint64_t offset, void* buffer, size_t size) const {
  const size_t count = transfer(size, "read", path_, [&](size_t done) {
    return ::pread(descriptor_, static_cast<char*>(buffer) + done, size - done, static_cast<off_t>(offset + done));
  });
  if (count < size) throw InputError("{}: the file is cut short; restore it from a copy", printable(path_.string()));
}

void File::write(std::string_view bytes) {
  transfer(bytes.size(), "write", path_,
           [&](size_t done) { return ::write(descriptor_, bytes.data() + done, bytes.size() - done); });
}

void File::write_at(uint64_t offset, std::string_view bytes) {
  transfer(bytes.size(), "write", path_, [&](size_t done) {
    return ::pwrite(descriptor_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
  });
}

void File::sync() {
  // Some file systems cannot sync folders, and say so with EINVAL.
  if (::fsync(descriptor_) != 0 && errno != EINVAL) fail("write", path_);
}

bool File::try_lock() {
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) fail("lock", path_);
  return false;
}

Mapping::Mapping(const File& file) : size_(file.size()) {
  if (size_ > 0) start_ = ::mmap(nullptr, size_, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file.descriptor_, 0);
  if (start_ == MAP_FAILED) fail("read", file.path());
}

Mapping::~Mapping() {
  if (start_ != nullptr) ::munmap(start_, size_);
}

Staged::Staged(const fs::path& target) : target_(fs::weakly_canonical(fs::absolute(target))) {
  if (!target_.has_filename()) target_ = target_.parent_path();
  if (fs::is_other(target_)) {
    throw InputError("{} is a device or a pipe; give the path of a file", printable(target.string()));
  }
  make_folder(target_.parent_path());
  staged_ = hidden_sibling(target_, "");
}

Staged::~Staged() {
  std::error_code ignored;
  fs::remove_all(staged_, ignored);
}

void Staged::commit() {
  const bool folder = fs::is_directory(staged_);
  if (folder) {
    for (const auto& entry : fs::recursive_directory_iterator(staged_)) sync_path(entry.path());
  }
  sync_path(staged_);
  // A rename replaces a file, but not a folder with content.
  const fs::path old = hidden_sibling(target_, "old");
  if (folder && fs::is_directory(target_)) fs::rename(target_, old);
  if (std::rename(staged_.c_str(), target_.c_str()) != 0) fail("write", target_);
  sync_path(target_.parent_path());
  fs::remove_all(old);
}

void Staged::remove_leftovers(const fs::path& folder) {
  if (!fs::is_directory(folder)) return;
  for (const auto& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with('.') && name.ends_with(kStagedSuffix)) fs::remove_all(entry.path());
  }
}

std::string read_file(const fs::path& path, uint64_t limit) {
  if (fs::is_directory(path)) throw InputError("{} is a folder; give a file", printable(path.string()));
  File file(path, O_RDONLY);
  std::string bytes;
  std::vector<char> block(kBlock);
  while (const size_t count = file.read(block.data(), block.size())) {
    bytes.append(block.data(), count);
    if (bytes.size() > limit) {
      throw InputError("{} is over the limit of {} bytes for its kind; check that it is the right file",
                       printable(path.string()), limit);
    }
  }
  return bytes;
}

void write_new_file(const fs::path& path, std::string_view bytes) {
  File(path, O_WRONLY | O_CREAT | O_EXCL).write(bytes);
}

void write_file_atomically(const fs::path& path, std::string_view bytes) {
  if (fs::is_directory(path)) throw InputError("{} is a folder; give a file name", printable(path.string()));
  Staged staged(path);
  write_new_file(staged.path(), bytes);
  staged.commit();
}

File open_nameless_file(const fs::path& folder) {
  const bool usual = std::getenv("TMPDIR") != nullptr || ::access("/var/tmp", W_OK) != 0;
  const fs::path place = !folder.empty() ? folder : usual ? fs::temp_directory_path() : "/var/tmp";
  make_folder(place);
  std::string name = (place / ".cognate-XXXXXX").string();
  const int descriptor = ::mkstemp(name.data());
  if (descriptor < 0) fail("make a temporary file in", place);
  ::close(descriptor);
  File file(name, O_RDWR | O_NOFOLLOW);
  fs::remove(name);
  return file;
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) {
    throw InputError("{}: cannot make this folder: {}; choose another place", printable(path.string()),
                     error.message());
  }
}

void remove_atomically(const fs::path& path) {
  const fs::path hidden = hidden_sibling(path, "old");
  fs::rename(path, hidden);
  fs::remove_all(hidden);
}

uint64_t hash_file(const fs::path& path) {
  File file(path, O_RDONLY);
  Hasher hasher;
  std::vector<char> block(kBlock);
  while (const size_t count = file.read(block.data(), block.size())) hasher.add({block.data(), count});
  return hasher.hash();
}

}  // namespace cognate
