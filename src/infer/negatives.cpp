#include "infer/negatives.h"

#include "base/process/console.h"
#include "data/readers/duplicates.h"
#include "formats/stored_tensors.h"
#include "infer/embed.h"
#include "kernels/device.h"
#include "kernels/l2_normalize.h"
#include "kernels/tasks.h"

namespace cognate::infer {

/// The best negatives of one text so far. Of equal scores, the earlier comes first.
struct NegativeMiner::Best {
  void add(Negative one) {
    found.insert(std::ranges::upper_bound(found, one.score, std::greater(), &Negative::score), one);
    if (std::ssize(found) > count) found.pop_back();
    if (std::ssize(found) == count) floor = found.back().score;
  }

  int64_t count;
  float ceiling;
  float floor = -INFINITY;
  std::vector<Negative> found{};
};

NegativeMiner::NegativeMiner(const models::Model& model, const std::string& pooling, const data::RecordStore& pairs)
    : model_(model),
      width_(model.encoder().output_width(pooling)),
      texts_(open_nameless_file({})),
      functions_(open_nameless_file({})) {
  constexpr uint64_t kPairsAtOnce = 512;
  const models::Description& description = model.description();
  const auto append = [&](File& file, const models::Encoder& encoder, const auto& texts, const Prompt& prompt) {
    const std::vector<tokenize::Encoded> encoded = encode_all(description, texts, prompt);
    const at::Tensor vectors = embed_ids(model, encoder, ids_of(encoded), pooling, prompt.unpooled);
    file.write(formats::raw_bytes(kernels::l2_normalize(vectors).cpu()));
  };
  const uint64_t size = pairs.wait_for(UINT64_MAX);
  data::Duplicates copies({});
  for (uint64_t first = 0; first < size; first += kPairsAtOnce) {
    show_status(fmt::format("{} of {} pairs embedded", first, size));
    std::vector<std::string> texts;
    std::vector<std::string> functions;
    for (uint64_t id = first; id < std::min(size, first + kPairsAtOnce); ++id) {
      const data::Record pair = pairs.at(id);
      texts.emplace_back(pair.text("docstring"));
      functions.emplace_back(pair.text("code"));
      const bool names_place = !pair.text("path").empty() && !pair.text("line").empty();
      places_.push_back(names_place ? hash_bytes(fmt::format("{}/{}:{}", pair.text("repository"), pair.text("path"),
                                                             pair.text("line")))
                                    : hash_bytes(pair.file, pair.line));
      questions_.push_back(hash_bytes(texts.back()));
      is_candidate_.push_back(!copies.is_duplicate(pair.programs_hash(), id));
    }
    append(texts_, model.text_encoder(), texts, query_prompt(description));
    append(functions_, model.encoder(), functions, document_prompt(description));
  }
}

at::Tensor NegativeMiner::read(const File& file, int64_t first, int64_t end) const {
  const at::Tensor rows = at::empty({std::min(end, std::ssize(places_)) - first, width_});
  file.read_at(first * width_ * sizeof(float), rows.data_ptr(), rows.nbytes());
  return kernels::upload(rows, model_.compute().device);
}

void NegativeMiner::offer(const at::Tensor& scores, int64_t first_text, int64_t first, std::span<Best> best) const {
  const int64_t functions = scores.size(1);
  kernels::for_each_task(scores.size(0), [&](int64_t text) {
    const float* row = scores.const_data_ptr<float>() + text * functions;
    Best& own = best[text];
    for (int64_t i = 0; i < functions; ++i) {
      if (row[i] <= own.floor || row[i] > own.ceiling) continue;
      const auto shares = [&](const std::vector<uint64_t>& keys) { return keys[first + i] == keys[first_text + text]; };
      if (is_candidate_[first + i] && !shares(places_) && !shares(questions_))
        own.add({static_cast<uint64_t>(first + i), row[i]});
    }
  });
}

void NegativeMiner::mine(int64_t count, double margin, const Take& take) const {
  constexpr int64_t kTexts = 2048;
  constexpr int64_t kFunctions = 2048;
  /// A copy of a text's own function scores the same but for rounding, and must stay out at a margin of 0.
  constexpr double kRounding = 1e-5;
  const at::NoGradGuard no_grad;
  const int64_t size = std::ssize(places_);
  for (int64_t first = 0; first < size; first += kTexts) {
    show_status(fmt::format("negatives found for {} of {} pairs", first, size));
    const at::Tensor texts = read(texts_, first, first + kTexts);
    const at::Tensor own = (texts * read(functions_, first, first + kTexts)).sum(1).cpu();
    const std::span positives(own.const_data_ptr<float>(), own.numel());
    std::vector<Best> best;
    for (const float positive : positives)
      best.push_back({count, static_cast<float>(positive - std::max(margin, kRounding))});
    for (int64_t from = 0; from < size; from += kFunctions)
      offer(texts.mm(read(functions_, from, from + kFunctions).t()).cpu(), first, from, best);
    for (size_t i = 0; i < best.size(); ++i) take(first + i, positives[i], best[i].found);
  }
  show_status("");
}

}  // namespace cognate::infer
