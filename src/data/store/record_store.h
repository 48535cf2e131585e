#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "base/files.h"
#include "data/readers/corpus_reader.h"

namespace cognate::data {

/// Random access to the records of a corpus, in constant memory. A thread copies them into a record file and an index
/// in `folder`, and they can be used as they arrive. A complete copy of unchanged files is reused. Thread-safe.
class RecordStore {
 public:
  RecordStore(CorpusReader reader, const fs::path& folder);
  /// Follows the copy that another process's store, which must exist already, is making in `folder`. Once both are
  /// constructed the folder may be deleted.
  explicit RecordStore(const fs::path& folder);

  /// Deletes the files that a store made in `folder`, and the folder unless it holds others.
  static void remove_copy(const fs::path& folder);

  /// Waits for `count` records and returns that, or the size of the corpus if it is less.
  /// Throws what the reader threw, however far ahead that was.
  uint64_t wait_for(uint64_t count) const;
  /// While it is lazy, it copies only what `wait_for` has asked for. A store that follows this one cannot ask.
  void set_lazy(bool lazy) const;
  /// Known once the corpus has been read through.
  std::optional<uint64_t> size() const;

  /// See CorpusReader::reading_bytes; 0 for a store that follows.
  int64_t reading_bytes() const { return reader_ ? reader_->reading_bytes() : 0; }

  /// These take what `wait_for` has granted.
  Record at(uint64_t id) const;
  /// The mean size of the record's programs, from the index alone.
  uint64_t program_bytes(uint64_t id) const { return entry(id).program_bytes; }
  /// A hash of the content of the first `count` records.
  uint64_t digest(uint64_t count) const;

 private:
  /// One of all zeros ends the index.
  struct Entry {
    uint64_t offset;
    uint64_t size;
    uint64_t checksum;  // of the stored bytes
    uint64_t digest;    // of the fields of this record and all before it
    uint64_t program_bytes;
  };

  bool reuse(uint64_t stamp);
  void copy(const std::stop_token& stop, uint64_t stamp);
  void follow(const std::stop_token& stop);
  void start(std::function<void(const std::stop_token&)> work);
  void publish(uint64_t count, bool complete);
  Entry entry(uint64_t id) const;

  std::optional<CorpusReader> reader_;
  fs::path folder_;
  File records_;
  File index_;
  mutable std::mutex mutex_;
  mutable std::condition_variable_any changed_;
  mutable uint64_t wanted_ = 0;
  mutable bool lazy_ = false;
  uint64_t available_ = 0;
  bool complete_ = false;
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace cognate::data
