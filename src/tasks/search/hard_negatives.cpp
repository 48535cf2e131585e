#include "tasks/search/hard_negatives.h"

#include "metrics/ranking.h"

namespace cognate::tasks {

HardNegatives::HardNegatives(const data::RecordStore& corpus) {
  constexpr size_t kIndexedBytes = 2000;
  constexpr int64_t kIndexBytesPerByte = 3;
  constexpr int64_t kIndexBytesPerFunction = 300;
  std::vector<std::string> starts;
  for (uint64_t id = 0; id < corpus.wait_for(data::ExampleOrder::kFirstWindow); ++id) {
    const data::Record record = corpus.at(id);
    tags_.push_back(tags_of_pair(record));
    bytes_ += kIndexBytesPerByte * std::ssize(starts.emplace_back(record.text("code").substr(0, kIndexedBytes))) +
              kIndexBytesPerFunction;
  }
  index_.emplace(starts);
}

std::vector<size_t> HardNegatives::draw(const data::Record& record, size_t count, Random random) const {
  constexpr size_t kDrawnFrom = 8;
  const data::Tags own = tags_of_pair(record);
  std::vector<bool> related;
  related.reserve(tags_.size());
  for (const data::Tags& other : tags_) related.push_back(other.group == own.group || other.content == own.content);
  std::vector<size_t> ids =
      metrics::best_candidates(index_->similarities_to(record.text("docstring")), kDrawnFrom * count, related);
  random.shuffle(ids);
  ids.resize(std::min(count, ids.size()));
  return ids;
}

}  // namespace cognate::tasks
