#include "data/sampling/held_out.h"

#include <algorithm>
#include <map>

#include <set>
#include "base/hash.h"

namespace cognate::data {

std::vector<Record> sample_classes(CorpusReader& reader, size_t count) {
  constexpr size_t kLeastClasses = 16;
  std::map<uint64_t, std::multimap<uint64_t, Record>> classes;
  uint64_t limit = UINT64_MAX;  // classes from here on have been dropped
  size_t held = 0;
  while (auto record = reader.next()) {
    const uint64_t label = hash_bytes(record->text("label"));
    if (label >= limit) continue;
    auto& members = classes[label];
    members.emplace(record->programs_hash(), std::move(*record));
    if (++held <= count) continue;
    const size_t fair_share = std::max<size_t>(2, count / kLeastClasses);
    const auto size = [](const auto& entry) { return entry.second.size(); };
    auto& largest =
        members.size() > count / classes.size() ? members : std::ranges::max_element(classes, {}, size)->second;
    if (largest.size() > fair_share) {
      largest.erase(std::prev(largest.end()));
      --held;
    } else {
      limit = classes.rbegin()->first;
      held -= classes.extract(limit).mapped().size();
    }
  }
  std::vector<Record> records;
  for (auto& entry : classes) {
    for (auto& member : entry.second) records.push_back(std::move(member.second));
  }
  return records;
}

namespace {

/// The queries come first. Those kept and their documents take at most half of `count`, unless the first has more.
std::vector<Record> sample_benchmark(CorpusReader& reader, std::optional<Record> record, size_t count) {
  std::vector<Record> kept;
  std::set<std::string, std::less<>> relevant;
  size_t room = count;
  for (; record; record = reader.next()) {
    if (record->fields.contains("relevant")) {
      if (kept.size() + relevant.size() >= count / 2) continue;
      for (const std::string& id : record->values("relevant")) relevant.insert(id);
      room = count - std::min(count, kept.size() + 1 + relevant.size());
    } else if (!relevant.contains(record->text("index"))) {
      if (room == 0) continue;
      --room;
    }
    kept.push_back(std::move(*record));
  }
  return kept;
}

}  // namespace

std::vector<Record> sample_pairs(CorpusReader& reader, size_t count, std::string_view query, std::string_view answer) {
  std::vector<Record> pairs;
  std::vector<Record> others;
  for (std::optional<Record> record; pairs.size() < count && (record = reader.next());) {
    if (record->fields.contains("relevant")) return sample_benchmark(reader, std::move(record), count);
    std::vector<Record>& kind = record->fields.contains(query) && record->fields.contains(answer) ? pairs : others;
    if (kind.size() < count) kind.push_back(std::move(*record));
  }
  others.resize(std::min(others.size(), count - pairs.size()));
  std::ranges::move(others, std::back_inserter(pairs));
  return pairs;
}

}  // namespace cognate::data
