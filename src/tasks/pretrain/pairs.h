#pragma once

#include <array>
#include <span>
#include <string>

#include "tasks/pretrain/neighbours.h"

namespace cognate::tasks {

/// From the first records of `corpus`.
augment::NamePool collect_names(const data::RecordStore& corpus, const augment::AugmentOptions& options);
/// What the transforms did to the examples whose counts `tally` sums.
std::vector<std::string> describe_augmentation(const augment::AugmentOptions& options, const Tally& tally);

/// Makes a positive pair of each record, for the contrastive objectives: two variants of its program, two spans of it,
/// or the program and a neighbour. Thread-safe.
class Pairs {
 public:
  /// It reads the first records of the corpus, for names to borrow.
  explicit Pairs(const TaskContext& context);

  /// Two views. Variants are two of the record's own if it has some, else two new ones, which differ if they can.
  /// With `views` 1, the first of them alone.
  data::Example prepare(const data::Record& record, const Random& random, int64_t views = 2) const;
  /// Makes two variants of each record, the same at every call, and gives the share of programs whose nearest is their
  /// partner; see `score_partners`.
  Scores evaluate(std::span<const data::Record> records, const distributed::Group& group, EvaluationCache& cache) const;
  std::vector<std::string> describe(const Tally& tally, int64_t views = 2) const;

  bool cuts_spans() const { return mix_.spans > 0; }
  /// Null unless the mix has them.
  Neighbours* neighbours() const { return neighbours_.get(); }

 private:
  using Texts = std::array<std::string, 2>;
  Texts pick(std::span<const std::string> variants, Random random) const;
  Texts make_variants(const data::Record& record, const Random& random, Tally& tally) const;
  Texts make_any(const data::Record& record, const Random& random, Tally& tally) const;

  const models::Model& model_;
  const data::RecordStore& corpus_;
  PositivesOptions mix_;
  std::unique_ptr<Neighbours> neighbours_;
  augment::AugmentOptions augment_;
  double subword_alpha_;
  bool shuffle_;
  augment::NamePool names_;
};

}  // namespace cognate::tasks
