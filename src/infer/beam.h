#pragma once

// The search for one output: which hypotheses stay open, and when it is over.

#include <set>
#include <unordered_map>

#include "infer/beam_search.h"
#include "models/decoders/writing.h"

namespace cognate::infer {

/// What the text of a piece means to a search.
class Spelling {
 public:
  explicit Spelling(const tokenize::Tokenizer& tokenizer) : tokenizer_(tokenizer) {}

  int32_t end_marker() const { return tokenizer_.roles().after.back(); }
  std::string text_of(std::span<const int32_t> ids) const { return decode_output(tokenizer_, ids); }
  bool is_blank(int32_t id);
  /// As `3` does after `VAR_1`.
  bool adds_digit(std::span<const int32_t> before, int32_t id) const;

 private:
  const tokenize::Tokenizer& tokenizer_;
  std::unordered_map<int32_t, bool> blanks_;
};

class Beam {
 public:
  /// `max_length` leaves out the `given` pieces.
  Beam(const SearchSettings& settings, Spelling& spelling, int64_t max_length, bool may_be_empty,
       std::span<const int32_t> given);

  /// None once it is over.
  int64_t rows() const { return std::ssize(open_); }
  /// The likeliest pieces that the next step needs of each row, so that enough are allowed.
  int64_t candidates_needed() const;
  /// Its rows of `next` start at `first_row`. For each row that stays open, it adds its parent and the id that it reads
  /// next.
  void advance(const models::Writing::Next& next, int64_t first_row, std::vector<int64_t>& parents, data::Tokens& ids);
  Hypothesis best() const;

 private:
  struct Open {
    Hypothesis so_far{{}, 0};
    std::set<int32_t> blocked{};
  };

  struct Finished {
    Hypothesis output;
    double score;  // after the length penalty
  };

  /// One way to go on from a row.
  struct Continuation {
    double log_probability;
    int64_t row;
    int32_t id;
  };

  void choose(const models::Writing::Next& next, int64_t first_row, std::vector<int64_t>& parents);
  void add_continuations(const models::Writing::Next& next, int64_t row, const Open& open,
                         std::vector<Continuation>& all) const;
  bool follows_placeholder(const data::Tokens& ids) const { return ids.empty() && !given_.empty(); }
  bool may_end(const data::Tokens& ids) const;
  bool needs_word_now(const data::Tokens& ids) const;
  std::set<int32_t> repeating_ids(const data::Tokens& ids) const;
  double penalised(double log_probability, int64_t length) const;
  void finish(Hypothesis output, int64_t length);
  bool can_improve(int64_t length) const;

  const SearchSettings* settings_;
  Spelling* spelling_;
  std::span<const int32_t> given_;
  size_t given_read_ = 0;
  int64_t max_length_;
  bool may_be_empty_;
  std::vector<Open> open_;
  std::vector<Finished> finished_;  // the best first
};

}  // namespace cognate::infer
