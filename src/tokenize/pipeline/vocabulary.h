#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cognate::tokenize {

/// The id of each piece. It takes about a third of the memory of a std::unordered_map, which counts at half a million
/// pieces.
class Vocabulary {
 public:
  /// A piece that it has already keeps its id.
  void add(std::string_view piece, int32_t id);
  std::optional<int32_t> find(std::string_view piece) const;

  int64_t size() const { return std::ssize(ids_); }
  /// In bytes, and at least 1.
  size_t longest_piece() const { return longest_piece_; }

 private:
  static constexpr uint32_t kFree = UINT32_MAX;

  std::string_view piece_at(uint32_t entry) const;
  /// The one that holds the piece, or else the free one where it belongs.
  size_t slot_of(std::string_view piece) const;

  std::string letters_;                 // of all pieces, end to end
  std::vector<uint32_t> starts_{0};     // by entry, and the end
  std::vector<int32_t> ids_;            // by entry
  std::vector<uint32_t> slots_{kFree};  // entries by hash; a power of two, of which half or more are free
  size_t longest_piece_ = 1;
};

}  // namespace cognate::tokenize
