#pragma once

#include "kernels/losses/queue_loss.h"

namespace cognate::kernels {

struct Tagged {
  at::Tensor vectors;  // [count, width]
  at::Tensor tags;     // [count, 2] int64: the group and the content
};

/// The supervised contrastive loss. A query's positives are the candidates of its group. Each must beat the negatives
/// alone, which are those of another group and another content, and the query's loss is the mean over them. With
/// `same`, candidate i is query i, and is left out. `correct` counts the queries whose best positive beats every
/// negative. Works in tiles of rows, never on all logits.
LossSum group_loss(const Tagged& queries, const Tagged& candidates, bool same, double temperature);

/// The same, from the full logits.
LossSum plain_group_loss(const Tagged& queries, const Tagged& candidates, bool same, double temperature);

}  // namespace cognate::kernels
