#include "data/sampling/loader.h"

#include <algorithm>
#include <utility>

#include "base/memory.h"
#include "data/sampling/for_records.h"

namespace cognate::data {

Loader::Loader(const Batching& batching, Prepare prepare, LoaderOptions options)
    : batching_(batching), prepare_(std::move(prepare)), options_(options) {
  start(options.start);
}

void Loader::start(const Cursor& from) {
  cursor_ = from;
  may_cut_ = true;
  for (int64_t i = 0; i < options_.workers; ++i) {
    workers_.emplace_back([this](const std::stop_token& stop) {
      const std::stop_callback wake(stop, [this] {
        const std::scoped_lock lock(mutex_);
        changed_.notify_all();
      });
      std::unique_lock lock(mutex_);
      while (!stop.stop_requested()) {
        if (!work(lock)) changed_.wait(lock);
      }
    });
  }
}

Loader::~Loader() { stop(); }

void Loader::stop() {
  for (std::jthread& worker : workers_) worker.request_stop();
  workers_.clear();
  pending_.clear();
}

Loader::Pending Loader::cut_next() {
  Pending cut;
  try {
    const uint64_t start = cursor_.position;
    const std::vector<ExampleOrder::Place> places = batching_.take(cursor_, options_.end);
    if (const uint64_t repeats = cursor_.position - start - places.size(); repeats > 0 && options_.rank == 0)
      cut.batch.tally["repeats"] = static_cast<int64_t>(repeats);
    const LengthEstimate& lengths = batching_.lengths();
    std::vector<double> costs(places.size());
    for (size_t i = 0; i < places.size() && options_.ranks > 1; ++i) {
      const double length = static_cast<double>(lengths.tokens(places[i].id)) / static_cast<double>(lengths.views());
      costs[i] = length + options_.quadratic_work * length * length;
    }
    cut.batch.size = std::ssize(places);
    cut.batch.rows = balanced_share(costs, options_.rank, options_.ranks);
    cut.batch.examples.resize(cut.batch.rows.size());
    cut.batch.epoch = places.at(places.size() - 1).epoch;
    cut.batch.end = cursor_;
    cut.batch.mark = batching_.order().mark(cursor_.position);
    for (const int64_t row : cut.batch.rows) cut.places.push_back(places[row]);
  } catch (...) {
    cut.failure = std::current_exception();
  }
  return cut;
}

Example Loader::make(ExampleOrder::Place place) {
  const RecordStore& store = batching_.order().store();
  std::unique_lock alone(large_mutex_, std::defer_lock);
  if (store.program_bytes(place.id) > kLargeProgramBytes) alone.lock();
  Example example = prepare_(store.at(place.id), Random(options_.seed).with("views").with(place.epoch).with(place.id));
  for (Tokens& view : example.views) view.shrink_to_fit();
  if (alone) release_freed_memory();  // or each worker's heap would stay at its largest
  return example;
}

bool Loader::work(std::unique_lock<std::mutex>& lock) {
  const auto open = std::ranges::find_if(pending_, [](const Pending& one) { return one.claimed < one.places.size(); });
  if (open != pending_.end()) {
    Pending& owner = *open;  // stays in place until all its examples are done
    const size_t index = owner.claimed++;
    const ExampleOrder::Place place = owner.places[index];
    Example example;
    std::exception_ptr failure;
    lock.unlock();
    try {
      example = make(place);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    if (failure) owner.failure = failure;
    add_to(owner.batch.tally, std::exchange(example.tally, {}));
    owner.batch.examples[index] = std::move(example);
    if (++owner.done == owner.places.size()) changed_.notify_all();
    return true;
  }

  int64_t ahead = 0;
  for (const Pending& one : pending_) ahead += std::max<int64_t>(1, std::ssize(one.places));
  if (!may_cut_ || ahead >= options_.ahead) return false;
  may_cut_ = false;
  lock.unlock();
  Pending cut = cut_next();  // may wait for the corpus
  lock.lock();
  may_cut_ = !cut.failure && cursor_.position < options_.end;
  pending_.push_back(std::move(cut));
  changed_.notify_all();
  return true;
}

Batch Loader::next() {
  std::unique_lock lock(mutex_);
  while (pending_.empty() || pending_.front().done < pending_.front().places.size()) {
    if (!workers_.empty()) {
      changed_.wait(lock);
    } else if (!work(lock)) {
      throw std::logic_error("the loader has no batch left");
    }
  }
  Pending ready = std::move(pending_.front());
  pending_.pop_front();
  changed_.notify_all();
  if (ready.failure) std::rethrow_exception(ready.failure);
  return std::move(ready.batch);
}

}  // namespace cognate::data
