#include "data/loader.h"

#include <algorithm>
#include <utility>

namespace cognate::data {

Loader::Loader(const ExampleOrder& order, Prepare prepare, LoaderOptions options)
    : order_(order),
      prepare_(std::move(prepare)),
      options_(options),
      claimed_(options.start),
      consumed_(options.start) {
  for (int64_t i = 0; i < options_.workers; ++i) {
    workers_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  }
}

Loader::~Loader() {
  for (std::jthread& worker : workers_) worker.request_stop();
}

Batch Loader::make(uint64_t start) const {
  Batch batch;
  batch.end = std::min(start + options_.batch_size, options_.end);
  for (uint64_t position = start; position < batch.end; ++position) {
    const auto [epoch, id] = order_.at(position);
    batch.examples.push_back(prepare_(order_.store().at(id), Random(options_.seed).with("views").with(epoch).with(id)));
    batch.epoch = epoch;
  }
  batch.mark = order_.mark(batch.end);
  return batch;
}

void Loader::work(const std::stop_token& stop) {
  const size_t ahead = options_.workers + 2;
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return pending_.size() < ahead; }) && !stop.stop_requested() &&
         claimed_ < options_.end) {
    std::packaged_task<Batch()> job([this, start = claimed_] { return make(start); });
    pending_.emplace(claimed_, job.get_future());
    claimed_ += options_.batch_size;
    changed_.notify_all();
    lock.unlock();
    job();
    lock.lock();
  }
}

Batch Loader::next() {
  const uint64_t start = std::exchange(consumed_, consumed_ + options_.batch_size);
  if (workers_.empty()) return make(start);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return pending_.contains(start); });
  std::future<Batch> batch = std::move(pending_.extract(start).mapped());
  changed_.notify_all();
  lock.unlock();
  return batch.get();
}

}  // namespace cognate::data
