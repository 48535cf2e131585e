// The C functions that the Python module calls through ctypes. Each gives a Status, and leaves its result or its
// message for `cognate_result`.

#include <ATen/ATen.h>
#include <spdlog/spdlog.h>

#include <functional>
#include <mutex>

#include "augment/augmenter.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/process/console.h"
#include "data/discover/languages.h"
#include "formats/load_model.h"
#include "formats/stored_tensors.h"
#include "infer/chunk_embedder.h"
#include "infer/embed.h"

namespace cognate {
namespace {

enum Status : int { kDone = 0, kFailure = 1, kBadInput = 2 };

thread_local std::string last_result;

int answer(const std::function<std::string()>& work) {
  static std::once_flag once;
  try {
    std::call_once(once, [] {
      start_console_log();
      spdlog::set_level(spdlog::level::warn);
    });
    last_result = work();
    return kDone;
  } catch (const InputError& error) {
    last_result = error.what();
    return kBadInput;
  } catch (const c10::Error& error) {
    last_result = error.what_without_backtrace();
  } catch (const std::exception& error) {
    last_result = error.what();
  }
  return kFailure;
}

}  // namespace

extern "C" {

/// Valid until this thread's next call.
const char* cognate_result(size_t* size) {
  *size = last_result.size();
  return last_result.data();
}

/// The result is a hash of the model.
int cognate_load(const char* path, const char* tokenizer, const char* device, const char* precision,
                 models::Model** model) {
  return answer([&] {
    auto loaded = std::make_unique<models::Model>(
        infer::load_encoder(formats::open_model(path, {.tokenizer = tokenizer}), {device, precision}));
    const uint64_t fingerprint =
        infer::ChunkEmbedder(*loaded, std::string(loaded->encoder().trained_output())).fingerprint();
    *model = loaded.release();
    return to_hex(fingerprint);
  });
}

void cognate_free(models::Model* model) { delete model; }

/// The result is rows of float32.
int cognate_embed(const models::Model* model, const char* const* texts, const size_t* sizes, size_t count,
                  const char* pooling, int64_t* width) {
  return answer([&] {
    std::vector<std::string> programs;
    programs.reserve(count);
    for (size_t i = 0; i < count; ++i) programs.emplace_back(texts[i], sizes[i]);
    const at::Tensor vectors = infer::embed(*model, programs, infer::choose_pooling(*model, pooling)).vectors;
    *width = vectors.size(1);
    return std::string(formats::raw_bytes(vectors));
  });
}

/// The result is JSON: why the code does not parse, if so, and the variants.
int cognate_augment(const char* code, size_t size, const char* language, int64_t seed, int64_t count, bool preserving) {
  return answer([&] {
    data::check_language(language, "language");
    augment::AugmentOptions options;
    if (preserving) options.keep_behaviour();
    augment::NamePool pool;
    pool.add({code, size}, language);
    const augment::Augmenter augmenter({code, size}, language, options);
    Tally tally;
    std::vector<std::string> texts = augmenter.with_variants(count, Random(seed).with(0), pool.names(), tally);
    texts.erase(texts.begin());
    return to_text(Json::array({augmenter.has_grammar() ? augmenter.fault() : "", texts}), -1);
  });
}
}

}  // namespace cognate
