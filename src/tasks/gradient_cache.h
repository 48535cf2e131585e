#pragma once

#include <string>
#include <vector>

#include "losses/loss.h"
#include "models/encoder.h"
#include "tasks/step.h"

namespace cognate::tasks {

/// Some of a batch's views, and how vectors are made of them.
struct Encoding {
  /// Unit vectors of what the encoder's contrastive loss sees.
  static Encoding for_contrast(const models::Encoder& encoder, nn::MicroBatches inputs) {
    return {encoder, std::move(inputs), encoder.trained_output(), /*normalized=*/true};
  }

  at::Tensor encode(const nn::Sequences& input) const;

  const models::Encoder& encoder;
  nn::MicroBatches inputs;
  std::string_view pooling;
  bool normalized = false;
};

/// Further columns for each row, which need no gradient: a teacher's vectors. They reach all ranks with the vectors,
/// since only one collective may follow work that can run out of memory.
struct ExtraColumns {
  int64_t width = 0;
  std::function<void(const at::Tensor& rows)> fill{};  // this rank's
};

/// Gradient caching, for a loss that needs the vectors of the whole batch at once:
///
///   GradientCache cache(step, encodings, rows);  // encodes every micro-batch, without a graph
///   cache.backward(loss(cache.vectors()), count);  // encodes each again, and carries the vectors' gradient back
///
/// Both passes have the same dropout. One micro-batch keeps its graph, so a batch that fits in one is encoded once.
class GradientCache {
 public:
  /// `rows` counts the vectors of all ranks.
  GradientCache(Step& step, std::vector<Encoding> encodings, int64_t rows, const ExtraColumns& extra = {});
  GradientCache(const GradientCache&) = delete;
  GradientCache& operator=(const GradientCache&) = delete;

  /// [rows, width], the same on every rank.
  const at::Tensor& vectors() const { return vectors_; }
  const at::Tensor& extra() const { return extra_; }

  /// For a loss of the vectors alone, summed over `count` queries. Every rank works it out, and the first reports it.
  void backward(const losses::Value& loss, int64_t count);
  /// From the gradient of the mean loss by the vectors.
  void backward_from(const at::Tensor& gradients);

 private:
  struct MicroBatch {
    const Encoding* encoding;
    size_t index;
  };

  Step& step_;
  std::vector<Encoding> encodings_;
  std::vector<MicroBatch> micro_batches_;  // the last keeps its graph
  at::Tensor newest_output_;
  at::Tensor vectors_;
  at::Tensor extra_;
};

}  // namespace cognate::tasks
