#include "pickle/memo.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <vector>

namespace cognate::pickle {
namespace {

constexpr uint64_t kMapEntryBytes = 64;
/// Python numbers its values one after another, and a tool that drops unused numbers leaves gaps.
constexpr uint64_t kWidestGap = 1 << 26;
constexpr uint64_t kPlaceOfOuter = UINT64_MAX;
constexpr size_t kFlushBytes = 1 << 20;

/// Followed by the text, and then by the place of each link.
struct Header {
  uint64_t kind;
  int64_t integer;
  double real;
  uint64_t text_bytes;
  uint64_t items;
  uint64_t entries;
};

template <typename Plain>
std::string_view bytes_of(const Plain& plain) {
  return {reinterpret_cast<const char*>(&plain), sizeof plain};
}

}  // namespace

void Memo::put(uint64_t number, Node* value) {
  if (number > std::min<uint64_t>(size_ + kWidestGap, UINT32_MAX))
    throw Fault(fmt::format("it numbers a value {} after only {}", number, size_));
  heap_.charge(kMapEntryBytes);
  held_.insert_or_assign(held_.end(), number, value);
  size_ = std::max(size_, number + 1);
}

Node* Memo::get(uint64_t number) {
  if (const auto found = held_.find(number); found != held_.end()) return found->second;
  uint64_t place = 0;
  if (number < indexed_) files_->index.read_at(number * sizeof place, &place, sizeof place);
  if (place == 0) throw Fault(fmt::format("it refers to value {}, which it never stored", number));
  if (place == kPlaceOfOuter) throw Fault("a value contains itself");
  return read(place);
}

void Memo::spill(const fs::path& folder, const Value* outer) {
  if (!files_) files_.emplace(Files{open_nameless_file(folder), open_nameless_file(folder)});
  std::string run;  // places of consecutive numbers
  for (auto entry = held_.begin(); entry != held_.end();) {
    const auto [number, node] = *entry++;
    if (node != outer) heap_.check(node);
    run += bytes_of(node == outer ? kPlaceOfOuter : write(*node));
    if (entry != held_.end() && entry->first == number + 1) continue;
    files_->index.write_at((number + 1) * sizeof(uint64_t) - run.size(), run);
    run.clear();
  }
  flush();
  indexed_ = size_;
  held_.clear();
  read_back_.clear();
}

uint64_t Memo::write(Node& node) {
  if (node.spilled_at != 0) return node.spilled_at;
  std::string places;
  visit_links(node, [&](const Value* link) { places += bytes_of(link == nullptr ? 0 : write(node_of(link))); });
  node.spilled_at = written_ + pending_.size();
  pending_ += bytes_of(Header{static_cast<uint64_t>(node.kind), node.integer, node.real, node.text.size(),
                              node.items.size(), node.entries.size()});
  pending_ += node.text;
  pending_ += places;
  if (pending_.size() >= kFlushBytes) flush();
  return node.spilled_at;
}

void Memo::flush() {
  files_->values.write_at(written_, pending_);
  written_ += pending_.size();
  pending_.clear();
}

Node* Memo::read(uint64_t place) {
  if (const auto found = read_back_.find(place); found != read_back_.end()) return found->second;
  Header header{};
  files_->values.read_at(place, &header, sizeof header);
  std::vector<uint64_t> places(4 + header.items + 2 * header.entries);
  const size_t places_bytes = places.size() * sizeof(uint64_t);
  heap_.charge(header.text_bytes + places_bytes + kMapEntryBytes);

  Node* node = heap_.make(static_cast<Kind>(header.kind));
  node->spilled_at = place;
  node->integer = header.integer;
  node->real = header.real;
  node->text.resize(header.text_bytes);
  node->items.resize(header.items);
  node->entries.resize(header.entries);
  files_->values.read_at(place + sizeof header, node->text.data(), header.text_bytes);
  files_->values.read_at(place + sizeof header + header.text_bytes, places.data(), places_bytes);
  auto next = places.begin();
  visit_links(*node, [&](const Value*& link) {
    const uint64_t linked = *next++;
    link = linked == 0 ? nullptr : read(linked);
  });
  return read_back_[place] = node;
}

}  // namespace cognate::pickle
