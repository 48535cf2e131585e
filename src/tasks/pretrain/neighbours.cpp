#include "tasks/pretrain/neighbours.h"

#include <ATen/ATen.h>
#include <spdlog/spdlog.h>
#include <spdlog/stopwatch.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "tasks/pretrain/mining.h"

namespace cognate::tasks {
namespace {

constexpr int64_t kUnused = INT64_MAX;

std::span<int64_t> numbers_in(const at::Tensor& tensor) {
  return {tensor.data_ptr<int64_t>(), static_cast<size_t>(tensor.numel())};
}

/// A group is known by the hash of a member. Exact copies all join the group of the first.
std::vector<uint64_t> name_groups(const Pool& pool, std::span<const int32_t> groups) {
  std::map<uint64_t, int32_t> group_of_text;
  std::map<int32_t, uint64_t> name_of_group;
  std::vector<uint64_t> identities;
  for (size_t place = 0; place < groups.size(); ++place) {
    const uint64_t hash = pool.corpus.at(pool.ids[place]).programs_hash();
    const int32_t group = group_of_text.try_emplace(hash, groups[place]).first->second;
    identities.push_back(name_of_group.try_emplace(group, hash).first->second);
  }
  return identities;
}

}  // namespace

Neighbours::Neighbours(const TaskContext& context, const MiningOptions& options)
    : options_(options), corpus_(context.corpus), model_(context.model) {
  const auto available = static_cast<int64_t>(corpus_.wait_for(options.pool + 1));
  takes_whole_corpus_ = available <= options.pool;
  ids_ = at::full({std::min(available, options.pool)}, kUnused, at::kLong);
  identities_ = ids_.clone();
  by_group_ = ids_.clone();
  pool_end_ = at::zeros({}, at::kLong);
}

std::optional<int64_t> Neighbours::place_of(uint64_t id) const {
  const std::span<int64_t> ids = numbers_in(ids_);
  const auto found = std::ranges::lower_bound(ids, static_cast<int64_t>(id));
  return found != ids.end() && std::cmp_equal(*found, id) ? std::optional(found - ids.begin()) : std::nullopt;
}

std::optional<uint64_t> Neighbours::identity_of(uint64_t id) const {
  const std::optional<int64_t> place = place_of(id);
  return place ? std::optional<uint64_t>(numbers_in(identities_)[*place]) : std::nullopt;
}

std::optional<uint64_t> Neighbours::pick(uint64_t id, Random random) const {
  const std::optional<int64_t> own = place_of(id);
  if (!own) return std::nullopt;
  const std::span<int64_t> identities = numbers_in(identities_);
  const auto members = std::ranges::equal_range(numbers_in(by_group_), identities[*own], {},
                                                [&](int64_t place) { return identities[place]; });
  if (members.size() < 2) return std::nullopt;
  const int64_t drawn = members[random.below(members.size() - 1)];
  return numbers_in(ids_)[drawn == *own ? members.back() : drawn];
}

bool Neighbours::is_due(const NextStep& next) const {
  return next.steps_done % options_.every == 0 || std::cmp_greater(next.end, pool_end_.item<int64_t>());
}

std::vector<int64_t> Neighbours::choose_pool(const NextStep& next) const {
  std::set<int64_t> ids;
  for (int64_t i = 0; i < ids_.numel(); ++i) ids.insert(takes_whole_corpus_ ? i : next.order.at(next.first + i).id);
  return {ids.begin(), ids.end()};
}

void Neighbours::mine(const NextStep& next, const distributed::Group& group) {
  if (!takes_whole_corpus_ && std::cmp_greater(next.end - next.first, options_.pool)) {
    throw InputError("objective.mining.pool is {}, but a step has {} examples; start a new run with a larger pool",
                     options_.pool, next.end - next.first);
  }
  const spdlog::stopwatch watch;
  const bool with_encoder = next.steps_done >= options_.every;
  const std::vector<int64_t> ids = choose_pool(next);
  const Pool pool{corpus_, ids};
  const std::vector<uint64_t> identities =
      name_groups(pool, find_groups(pool, options_.resolution, with_encoder, model_, group));
  store(ids, identities);
  pool_end_.fill_(takes_whole_corpus_ ? kUnused : static_cast<int64_t>(next.first) + options_.pool);
  spdlog::info("mined {} of neighbours among {}, by {}, in {:.1f} s",
               counted(std::ssize(std::set(identities.begin(), identities.end())), "group"),
               counted(std::ssize(ids), "example"), with_encoder ? "n-grams and the encoder" : "n-grams",
               watch.elapsed().count());
}

void Neighbours::store(std::span<const int64_t> ids, std::span<const uint64_t> identities) {
  std::ranges::copy(ids, numbers_in(ids_.fill_(kUnused)).begin());
  std::ranges::copy(identities, numbers_in(identities_.fill_(kUnused)).begin());
  by_group_.copy_(identities_.argsort(/*stable=*/true, /*dim=*/0));
}

nn::NamedTensors Neighbours::state() const {
  return {{"neighbours.ids", ids_},
          {"neighbours.identities", identities_},
          {"neighbours.by_group", by_group_},
          {"neighbours.pool_end", pool_end_}};
}

MemoryNeeds Neighbours::memory_needs() const {
  constexpr int64_t kBytesInMaps = 128;  // for each example
  MemoryNeeds needs = mining_needs(ids_.numel(), model_);
  needs.on_host += kBytesInMaps * ids_.numel() + nn::bytes_of(state());
  return needs;
}

}  // namespace cognate::tasks
