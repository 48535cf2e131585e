// ContraCode's checkpoints. The architecture comes from the shapes, since early configs do not state it.

#include <spdlog/spdlog.h>

#include <algorithm>

#include "data/data_options.h"
#include "formats/import/importers.h"
#include "formats/load_model.h"
#include "formats/task_description.h"

namespace cognate::formats {
namespace {

constexpr const char* kContraCodeTokenizer = "csnjs_8k_9995p_unigram_url.model";

/// 0 if the note is missing or no number.
int64_t stated_number(const StoredModel& stored, const std::string& note) {
  return std::strtoll(stored.contents.note(note).value_or("").c_str(), nullptr, 10);
}

bool has_tensors(const StoredModel& stored, const std::string& prefix) {
  const auto next = stored.contents.tensors.lower_bound(prefix);
  return next != stored.contents.tensors.end() && next->first.starts_with(prefix);
}

/// `root` is what comes before the name of each of the model's parts.
std::string contracode_kind(const StoredModel& stored, const std::string& root) {
  for (const auto& [part, kind] : {std::pair{"mlm_head.", "hybrid"},
                                   {"encoder_q.", "moco"},
                                   {"head.", "mlm"},
                                   {"output.", "types"},
                                   {"decoder", "names"},
                                   {"output_weight", "clones"}}) {
    if (has_tensors(stored, root + part)) return kind;
  }
  return "encoder";
}

Json infer_contracode_options(const StoredModel& stored, const std::string& kind) {
  const StoredModel::Names& names = stored.modules.at(models::Model::kMainModule);
  const bool lstm = names.contains("encoder.weight_ih_l0");
  int64_t layers = 0;
  while (names.contains(lstm ? fmt::format("encoder.weight_ih_l{}", layers)
                             : fmt::format("encoder.layers.{}.linear1.weight", layers))) {
    ++layers;
  }
  const int64_t width = stored.shape_of("embedding.weight", 2)[1];
  Json options{{"kind", lstm ? "lstm" : "transformer"},
               {"width", width},
               {"layers", layers},
               {"projection", stored.projection_width()},
               {"embedding_std", 1}};
  if (!lstm) {
    // Their MoCo model never passes its config's number of heads on.
    const int64_t heads = kind == "moco" ? 0 : stated_number(stored, "config/n_head");
    options["heads"] = heads > 0 ? heads : 8;
    options["feed_forward"] = stored.shape_of("encoder.layers.0.linear1.weight", 2)[0];
    options["unattended_id"] = 0;
  } else if (stored.projection_width() > 0 && stored.shape_of("project_layer.0.weight", 2)[1] / 2 == width) {
    // With one layer, the final states are as wide as the mean.
    const bool stated = stored.contents.note("config/lstm_project_mode").value_or("").starts_with("sequence_mean");
    if (layers > 1 || stated) options["pooling"] = "mean";
  }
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

Json describe_type_head(const StoredModel& stored, std::string vocabulary) {
  const std::vector<int64_t>& shape = stored.shape_of("2.weight", 2, "type_head");
  if (vocabulary.empty()) vocabulary = (fs::path(stored.path).parent_path() / "target_wl").string();
  const auto types = fs::exists(vocabulary) ? read_type_vocabulary(vocabulary) : std::vector<std::string>();
  if (std::ssize(types) != shape[0]) {
    throw InputError("{} predicts {} types, but {} {}; give its target_wl with --types, or in a config with task.types",
                     printable(stored.path), shape[0], printable(vocabulary),
                     types.empty() ? "does not exist" : fmt::format("has {}", types.size()));
  }
  return {{"kind", "types"}, {"types", types}, {"type_width", shape[1]}};
}

Json describe_decoder(const StoredModel& stored) {
  if (stored.options.family().is_recurrent) {
    throw InputError("{}: of ContraCode's LSTM for names only the encoder is read; fine-tune it with `init`",
                     printable(stored.path));
  }
  const int64_t inner = stored.shape_of("layers.0.linear1.weight", 2, "decoder")[0];
  int64_t layers = 0;
  while (stored.modules.at("decoder").contains(fmt::format("layers.{}.linear1.weight", layers))) ++layers;
  constexpr int64_t kNameTokens = 16;
  return {{"kind", "names"}, {"decoder", {{"layers", layers}, {"feed_forward", inner}, {"max_length", kNameTokens}}}};
}

/// A head that cannot be used does not keep the encoder from loading.
void find_contracode_head(StoredModel& stored, const std::string& root, const std::string& kind,
                          const std::string& types) try {
  if (kind != "types" && kind != "names") return;
  stored.task.kind = kind;
  stored.task.head = kind == "types" ? models::Head::kTypes : models::Head::kDecoder;
  stored.add_module(kind == "types" ? "type_head" : "decoder", root + (kind == "types" ? "output." : "decoder."));
  stored.task = read_task_shape(kind == "types" ? describe_type_head(stored, types) : describe_decoder(stored),
                                stored.options, stored.path);
} catch (const InputError& error) {
  stored.task_problem = error.what();
}

}  // namespace

bool import_contracode(StoredModel& stored, const std::string& tokenizer, const std::string& types) {
  const std::vector<std::string> prefixes = find_prefixes(stored.contents, "embedding.weight");
  const auto encoder = std::ranges::find_if(prefixes, [&](const std::string& prefix) {
    const bool body =
        has_tensors(stored, prefix + "encoder.layers.0.") || has_tensors(stored, prefix + "encoder.weight_ih");
    const bool theirs = prefix.starts_with("model_state_dict/") || has_tensors(stored, prefix + "pos_encoder.");
    return body && theirs && !prefix.ends_with("encoder_k.");
  });
  if (encoder == prefixes.end()) return false;

  const std::string root = encoder->substr(0, encoder->rfind("encoder"));
  const std::string kind = contracode_kind(stored, root);
  stored.type = "contracode " + kind;
  stored.add_module(models::Model::kMainModule, *encoder);
  stored.add_module("key_encoder", root + "encoder_k.");
  stored.add_module("mlm_head", root + (kind == "hybrid" ? "mlm_head." : "head."));
  for (auto& module : stored.modules) module.second.erase("pos_encoder.pe");  // it is computed

  stored.set_options(infer_contracode_options(stored, kind), stored.path);
  const int64_t length = stated_number(stored, "config/max_length");
  stored.max_length = length >= 3 && length <= data::kMaxLength ? length : 1024;
  if (stored.contents.note("global_step")) stored.step = stated_number(stored, "global_step");
  find_contracode_head(stored, root, kind, types);
  find_contracode_tokenizer(stored, tokenizer);
  return true;
}

}  // namespace cognate::formats
