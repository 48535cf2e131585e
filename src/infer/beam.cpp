#include "infer/beam.h"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "base/text.h"
#include "infer/consensus.h"
#include "infer/finite.h"

namespace cognate::infer {
namespace {

constexpr double kImpossible = -std::numeric_limits<double>::infinity();
/// Taken off a log-probability, it leaves a choice to the search that has no other.
constexpr double kLastResort = 1e4;

/// The other end adds its chance if it is among the row's candidates.
double score_of_ending(const models::Writing::Next& next, int64_t row, int32_t other_end) {
  const auto scores = next.scores.accessor<float, 2>()[row];
  const auto ids = next.ids.accessor<int64_t, 2>()[row];
  double other = kImpossible;
  for (int64_t i = 0; i < ids.size(0); ++i) {
    if (ids[i] == other_end) other = std::max<double>(other, scores[i]);
  }
  const double end = next.asked.accessor<float, 1>()[row];
  if (std::isnan(end)) throw NotFinite();
  return other == kImpossible ? end : std::max(end, other) + std::log1p(std::exp(-std::abs(end - other)));
}

}  // namespace

bool Spelling::is_blank(int32_t id) {
  const auto [entry, is_new] = blanks_.try_emplace(id);
  if (is_new) entry->second = cognate::is_blank(tokenizer_.decode({&id, 1}));
  return entry->second;
}

bool Spelling::adds_digit(std::span<const int32_t> before, int32_t id) const {
  data::Tokens ids(before.begin(), before.end());
  const size_t length = trimmed(tokenizer_.decode(ids)).size();
  ids.push_back(id);
  const std::string longer(trimmed(tokenizer_.decode(ids)));
  return longer.size() > length && std::isdigit(static_cast<unsigned char>(longer[length])) != 0;
}

Beam::Beam(const SearchSettings& settings, Spelling& spelling, int64_t max_length, bool may_be_empty,
           std::span<const int32_t> given)
    : settings_(&settings),
      spelling_(&spelling),
      given_(given),
      max_length_(max_length),
      may_be_empty_(may_be_empty),
      open_(1) {}

int64_t Beam::candidates_needed() const {
  constexpr size_t kSpare = 10;  // for the digits, or the pieces of white space
  size_t barred = 0;
  for (const Open& open : open_) {
    const bool has_last_resorts = follows_placeholder(open.so_far.ids) || needs_word_now(open.so_far.ids);
    barred = std::max(barred, open.blocked.size() + (has_last_resorts ? kSpare : 0));
  }
  return settings_->beam + static_cast<int64_t>(barred) + (settings_->other_end < 0 ? 0 : 1);
}

void Beam::advance(const models::Writing::Next& next, int64_t first_row, std::vector<int64_t>& parents,
                   data::Tokens& ids) {
  if (given_read_ < given_.size()) {
    parents.push_back(first_row);
    ids.push_back(given_[given_read_++]);
    return;
  }
  choose(next, first_row, parents);
  for (const Open& open : open_) ids.push_back(open.so_far.ids.back());
}

Hypothesis Beam::best() const {
  if (!settings_->consensus) return finished_.at(0).output;
  std::vector<Candidate> candidates;
  candidates.reserve(finished_.size());
  for (const auto& [output, score] : finished_) candidates.push_back({spelling_->text_of(output.ids), score});
  return finished_.at(find_consensus(candidates)).output;
}

void Beam::choose(const models::Writing::Next& next, int64_t first_row, std::vector<int64_t>& parents) {
  std::vector<Continuation> all;
  for (int64_t i = 0; i < rows(); ++i) add_continuations(next, first_row + i, open_[i], all);
  std::ranges::stable_sort(all, std::greater(), &Continuation::log_probability);

  const int64_t length = std::ssize(open_.front().so_far.ids) + 1;
  const size_t first = parents.size();
  std::vector<Open> open;
  for (const auto& [score, row, id] : all) {
    if (std::ssize(open) == settings_->beam) break;
    Hypothesis longer{open_[row - first_row].so_far.ids, score};
    if (id == spelling_->end_marker()) {
      finish(std::move(longer), length);
      continue;
    }
    longer.ids.push_back(id);
    std::set<int32_t> blocked = repeating_ids(longer.ids);
    open.push_back({std::move(longer), std::move(blocked)});
    parents.push_back(row);
  }
  open_ = std::move(open);
  if (open_.empty() || can_improve(length)) return;
  open_.clear();
  parents.resize(first);
}

void Beam::add_continuations(const models::Writing::Next& next, int64_t row, const Open& open,
                             std::vector<Continuation>& all) const {
  const auto& [written, so_far] = open.so_far;
  const auto first = std::ssize(all);
  const double ending = so_far + score_of_ending(next, row, settings_->other_end);
  if (may_end(written)) {
    all.push_back({ending, row, spelling_->end_marker()});
  } else if (!written.empty()) {
    all.push_back({ending - kLastResort, row, spelling_->end_marker()});
  }
  if (std::ssize(written) + 2 >= max_length_) return;
  const auto scores = next.scores.accessor<float, 2>()[row];
  const auto ids = next.ids.accessor<int64_t, 2>()[row];
  for (int64_t i = 0; i < scores.size(0); ++i) {
    Continuation one{so_far + scores[i], row, static_cast<int32_t>(ids[i])};
    if (!(one.log_probability > kImpossible) || one.id == settings_->other_end || open.blocked.contains(one.id))
      continue;
    if ((follows_placeholder(written) && spelling_->adds_digit(given_, one.id)) ||
        (needs_word_now(written) && spelling_->is_blank(one.id)))
      one.log_probability -= kLastResort;
    const auto same = std::ranges::find(all.begin() + first, all.end(), one.id, &Continuation::id);
    if (same == all.end()) {
      all.push_back(one);
    } else {
      same->log_probability = std::max(same->log_probability, one.log_probability);
    }
  }
}

bool Beam::may_end(const data::Tokens& ids) const {
  return may_be_empty_ || !std::ranges::all_of(ids, [&](int32_t id) { return spelling_->is_blank(id); });
}

/// It is blank so far, and has room for one more piece.
bool Beam::needs_word_now(const data::Tokens& ids) const { return std::ssize(ids) + 3 == max_length_ && !may_end(ids); }

/// Those that would end a run of `block_repeats` tokens which `ids` have already. White space may follow any word.
std::set<int32_t> Beam::repeating_ids(const data::Tokens& ids) const {
  const int64_t length = settings_->block_repeats;
  std::set<int32_t> blocked;
  for (int64_t first = 0; length > 0 && first + length <= std::ssize(ids); ++first) {
    if (std::equal(ids.end() - (length - 1), ids.end(), ids.begin() + first)) blocked.insert(ids[first + length - 1]);
  }
  if (length == 1 && !spelling_->is_blank(ids.back()))
    std::erase_if(blocked, [&](int32_t id) { return spelling_->is_blank(id); });
  return blocked;
}

double Beam::penalised(double log_probability, int64_t length) const {
  return log_probability / std::pow(length, settings_->length_penalty);
}

void Beam::finish(Hypothesis output, int64_t length) {
  const double score = penalised(output.log_probability, length);
  finished_.insert(std::ranges::upper_bound(finished_, score, std::greater(), &Finished::score),
                   {std::move(output), score});
  if (std::ssize(finished_) > settings_->beam) finished_.pop_back();
}

/// For the likeliest output it is enough that an open hypothesis can only fall. Otherwise the search goes on until a
/// whole beam of outputs is ahead of the best open one as it stands.
bool Beam::can_improve(int64_t length) const {
  const size_t needed = settings_->length_penalty > 0 || settings_->consensus ? settings_->beam : 1;
  return finished_.size() < needed ||
         penalised(open_.front().so_far.log_probability, length) > finished_[needed - 1].score;
}

}  // namespace cognate::infer
