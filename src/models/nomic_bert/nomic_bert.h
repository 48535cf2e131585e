#pragma once

#include "models/stock/rotary.h"

namespace cognate::models {

constexpr std::string_view kNomicEmbedding = "embeddings.word_embeddings.weight";

const StockModel& stock_nomic_bert();

}  // namespace cognate::models
