// ContraCode's checkpoints. The architecture comes from the shapes, since early configs do not state it.

#include <spdlog/spdlog.h>

#include <algorithm>

#include <array>
#include "data/data_options.h"
#include "formats/import/importers.h"
#include "formats/load_model.h"

namespace cognate::formats {
namespace {

constexpr const char* kContraCodeTokenizer = "csnjs_8k_9995p_unigram_url.model";

/// One of ContraCode's model classes.
struct ContraCodeClass {
  const char* part;  // that no later class has
  const char* name;
  const char* mlm_head = "head.";
  bool states_heads = true;  // its MoCo model never passes its config's number of heads on
};

constexpr auto kContraCodeClasses = std::to_array<ContraCodeClass>({
    {.part = "mlm_head.", .name = "hybrid", .mlm_head = "mlm_head."},
    {.part = "encoder_q.", .name = "moco", .states_heads = false},
    {.part = "head.", .name = "mlm"},
    {.part = "output.", .name = "types"},
    {.part = "decoder", .name = "names"},
    {.part = "output_weight", .name = "clones"},
    {.part = "", .name = "encoder"},
});

const ContraCodeClass& find_contracode_class(const StoredModel& stored) {
  return *std::ranges::find_if(kContraCodeClasses,
                               [&](const ContraCodeClass& one) { return stored.has_tensors(stored.root + one.part); });
}

/// Of the encoder whose names start with `prefix`; or null.
const models::Family* find_contracode_family(const StoredModel& stored, const std::string& prefix) {
  for (const models::Family* family : models::all_families()) {
    const models::ContraCodeModel* theirs = family->foreign.contracode;
    if (theirs != nullptr && stored.has_tensors(prefix + std::string(theirs->marker))) return family;
  }
  return nullptr;
}

Json infer_contracode_options(const StoredModel& stored, const models::Family& family, const ContraCodeClass& theirs) {
  Json options{{"kind", family.name},
               {"width", stored.shape_of("embedding.weight", 2)[1]},
               {"projection", stored.projection_width()},
               {"embedding_std", 1}};
  options.update(family.foreign.contracode->options_from_weights(
      stored, theirs.states_heads ? stored.stated_number("config/n_head") : 0));
  return options;
}

void find_contracode_tokenizer(StoredModel& stored, std::string source) {
  std::string wanted = fs::path(stored.contents.note("config/spm_filepath").value_or("")).filename().string();
  if (wanted.empty()) wanted = kContraCodeTokenizer;
  const std::string remedy =
      fmt::format("give ContraCode's {} with --tokenizer, or in a config with data.tokenizer", printable(wanted));
  if (source.empty()) {
    source = (fs::path(stored.path).parent_path() / wanted).string();
    if (std::error_code error; !fs::is_regular_file(source, error)) {
      stored.tokenizer_problem = fmt::format("{} holds no tokenizer; {}", printable(stored.path), remedy);
      return;
    }
    spdlog::info("the tokenizer is {}", printable(source));
  }
  const tokenize::Tokenizer tokenizer = load_tokenizer(source);
  if (tokenizer.vocab_size() != stored.vocab_size()) {
    stored.tokenizer_problem =
        fmt::format("{} does not fit {}: it has {} pieces, and the model {}; {}", printable(source),
                    printable(stored.path), tokenizer.vocab_size(), stored.vocab_size(), remedy);
    return;
  }
  if (tokenizer.normalization() != "contracode") {
    spdlog::warn("{} has no [EOL] piece, so it probably does not fit {}; {}", printable(source), printable(stored.path),
                 remedy);
  }
  stored.tokenizer = tokenizer;
}

}  // namespace

bool import_contracode(StoredModel& stored, const std::string& tokenizer) {
  constexpr int64_t kTheirMaxLength = 1024;
  const std::vector<std::string> prefixes = stored.prefixes_of("embedding.weight");
  const auto encoder = std::ranges::find_if(prefixes, [&](const std::string& prefix) {
    const bool theirs = prefix.starts_with("model_state_dict/") || stored.has_tensors(prefix + "pos_encoder.");
    return theirs && !prefix.ends_with("encoder_k.") && find_contracode_family(stored, prefix) != nullptr;
  });
  if (encoder == prefixes.end()) return false;

  stored.root = encoder->substr(0, encoder->rfind("encoder"));
  const ContraCodeClass& theirs = find_contracode_class(stored);
  stored.type = std::string("contracode ") + theirs.name;
  stored.add_module(models::kMainModule, *encoder);
  stored.add_module(models::kKeyModule, stored.root + "encoder_k.");
  stored.add_module(models::kMlmModule, stored.root + theirs.mlm_head);
  for (auto& module : stored.modules) module.second.erase("pos_encoder.pe");  // it is computed

  stored.set_options(infer_contracode_options(stored, *find_contracode_family(stored, *encoder), theirs), stored.path);
  const int64_t length = stored.stated_number("config/max_length");
  stored.max_length = length >= 3 && length <= data::kMaxLength ? length : kTheirMaxLength;
  if (stored.contents.note("global_step")) stored.step = stored.stated_number("global_step");
  find_contracode_tokenizer(stored, tokenizer);
  return true;
}

}  // namespace cognate::formats
