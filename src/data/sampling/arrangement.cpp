#include "data/sampling/arrangement.h"

#include <algorithm>
#include <unordered_map>

#include "base/hash.h"

namespace cognate::data {
namespace {

/// What dealing must know of a record.
struct Traits {
  uint64_t source;
  std::array<uint64_t, 2> texts;
  std::string file;
  int64_t weight;
};

struct Card {
  ExampleOrder::Place place;
  const Traits* traits;
  uint64_t position;
};

struct Hand {
  std::vector<Card> cards;
  int64_t room;
};

Traits traits_of(const Record& record, int64_t weight) {
  const std::string_view path = record.text("path");
  return {record.source,
          {hash_bytes(record.text("docstring")), record.programs_hash()},
          path.empty() ? record.file : std::string(record.text("repository")).append("/").append(path),
          weight};
}

uint64_t first_position(const std::vector<Card>& cards) {
  return std::ranges::min(cards, {}, &Card::position).position;
}

/// Cuts each epoch's cards, in the order of their files, into runs of half a batch, and shuffles the runs.
void gather_neighbours(std::vector<Card>& cards, int64_t quota) {
  std::ranges::stable_sort(cards, {}, [](const Card& card) { return std::tie(card.place.epoch, card.traits->file); });
  std::vector<std::vector<Card>> runs;
  int64_t room = 0;
  for (const Card& card : cards) {
    if (room <= 0 || runs.back().back().place.epoch != card.place.epoch) {
      runs.emplace_back();
      room = quota / 2;
    }
    runs.back().push_back(card);
    room -= card.traits->weight;
  }
  std::ranges::sort(runs, {}, first_position);
  cards.clear();
  for (const std::vector<Card>& run : runs) cards.insert(cards.end(), run.begin(), run.end());
}

/// Each card goes to the first hand that has room and comes after every hand with one of its texts.
std::vector<Hand> deal(const std::vector<Card>& cards, int64_t quota) {
  std::vector<Hand> hands;
  std::unordered_map<uint64_t, size_t> first_without;
  size_t first_open = 0;
  int64_t overdraft = 0;
  for (const Card& card : cards) {
    size_t hand = first_open;
    for (const uint64_t text : card.traits->texts) hand = std::max(hand, first_without[text]);
    while (hand < hands.size() && hands[hand].room <= 0) ++hand;
    if (hand == hands.size()) hands.push_back({{}, std::max<int64_t>(1, quota - std::exchange(overdraft, 0))});
    hands[hand].cards.push_back(card);
    hands[hand].room -= card.traits->weight;
    overdraft += std::max<int64_t>(0, -hands[hand].room);
    for (const uint64_t text : card.traits->texts) first_without[text] = hand + 1;
    while (first_open < hands.size() && hands[first_open].room <= 0) ++first_open;
  }
  return hands;
}

/// One hand is short because the cards ran out. Any further ones hold only repeats.
void drop_short_hands(std::vector<Hand>& hands) {
  const size_t most = std::ranges::max(hands, {}, [](const Hand& hand) { return hand.cards.size(); }).cards.size();
  int short_hands = 0;
  std::erase_if(hands,
                [&](const Hand& hand) { return hand.room > 0 && 2 * hand.cards.size() < most && ++short_hands > 1; });
}

}  // namespace

Arrangement arrange(const ExampleOrder& order, uint64_t first, uint64_t end, BatchRules rules, int64_t quota,
                    const std::function<int64_t(uint64_t id)>& weight) {
  std::unordered_map<uint64_t, Traits> known;
  std::map<uint64_t, std::vector<Card>> by_source;
  for (uint64_t position = first; position < end; ++position) {
    const ExampleOrder::Place place = order.at(position);
    if (!known.contains(place.id)) known.emplace(place.id, traits_of(order.store().at(place.id), weight(place.id)));
    const Traits& traits = known.at(place.id);
    by_source[rules.by_source ? traits.source : 0].push_back({place, &traits, position});
  }
  // Each source's batches are spread evenly over the stretch.
  std::multimap<double, Hand> all;
  for (auto& [source, cards] : by_source) {
    if (rules.by_file) gather_neighbours(cards, quota);
    std::vector<Hand> hands = deal(cards, quota);
    drop_short_hands(hands);
    for (size_t i = 0; i < hands.size(); ++i)
      all.emplace((static_cast<double>(i) + 0.5) / static_cast<double>(hands.size()), std::move(hands[i]));
  }
  Arrangement arrangement{first, end, {}};
  for (const auto& [when, hand] : all) {
    Arrangement::Batch& batch = arrangement.batches.emplace_back();
    for (const Card& card : hand.cards) batch.places.push_back(card.place);
    batch.end = first += batch.places.size();
  }
  arrangement.batches.back().end = end;
  return arrangement;
}

}  // namespace cognate::data
