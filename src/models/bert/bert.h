#pragma once

#include "models/stock/stock_options.h"

namespace cognate::models {

struct BertOptions {
  int64_t position_padding_id = -1;

  static void declare(ModelOptions& options, Section section);
  bool is_roberta() const { return position_padding_id >= 0; }
  /// The rows of the position table before that of a text's first token.
  int64_t unused_positions() const { return position_padding_id + 1; }
};

const StockModel& stock_bert();

}  // namespace cognate::models
