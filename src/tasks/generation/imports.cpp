// The decoders in other programs' files.

#include "base/config/options_json.h"
#include "formats/import/codegen.h"
#include "models/decoders/decoder.h"
#include "models/languages.h"
#include "models/xlm/xlm.h"
#include "tasks/generation/heads.h"
#include "tasks/generation/spec.h"
#include "tasks/task_model.h"

namespace cognate::tasks {
namespace {

constexpr const char* kDecoder = models::Decoder::kName;

/// `describe` gives the keys of the decoder's section. If it cannot, the encoder still loads.
template <typename Describe>
void adopt_decoder(formats::StoredModel& stored, const std::string& task, const Describe& describe) {
  stored.task.kind = task;
  try {
    stored.task.heads["decoder"] = describe();
    stored.task.heads["decoder"] = options_to_json(resolved_decoder(stored.task, stored.options, stored.path));
  } catch (const InputError& error) {
    mark_heads_unusable(stored, task, error.what());
  }
}

Json describe_pytorch_layers(const formats::StoredModel& stored) {
  const int64_t inner = stored.shape_of("layers.0.linear1.weight", 2, kDecoder)[0];
  return {{"layers", stored.count_layers("layers.", ".linear1.weight", kDecoder)}, {"feed_forward", inner}};
}

/// Adds the tensors whose names start with `prefix` to the decoder, with `ours` in its place.
void add_to_decoder(formats::StoredModel& stored, const std::string& prefix, const std::string& ours) {
  for (const std::string& name : stored.contents.order) {
    if (name.starts_with(prefix)) stored.modules[kDecoder][ours + name.substr(prefix.size())] = name;
  }
}

/// Of a file that has one for each language, that for `language`.
std::string find_codegen_decoder(const formats::StoredModel& stored, const std::string& language) {
  if (stored.has_tensors("decoder/")) return "decoder";
  const std::vector<std::string>& languages = stored.options.own.get<models::XlmOptions>().languages;
  const std::optional<int32_t> place = models::find_language(languages, language);
  if (place) return fmt::format("decoder_{}", *place);
  throw InputError("{} has a decoder for each language; choose {} with --to", printable(stored.path),
                   printable(list_alternatives(languages)));
}

}  // namespace

void import_contracode_decoder(formats::StoredModel& stored, const formats::LoadOptions& /*options*/) {
  if (stored.type != "contracode names") return;
  if (stored.options.family().is_recurrent) {
    add_to_decoder(stored, stored.root + "decoder.", "lstm.");
    add_to_decoder(stored, stored.root + "decoder_c_0", "first_cell");
    add_to_decoder(stored, stored.root + "encoder.project_layer.", "start.");
    return adopt_decoder(stored, "names", [&] {
      for (const char* needed : {"start.0.weight", "lstm.weight_ih_l0"}) stored.shape_of(needed, 2, kDecoder);
      return Json{{"kind", "contracode_lstm"}, {"max_length", kNameTokens}};
    });
  }
  stored.add_module(kDecoder, stored.root + "decoder.");
  adopt_decoder(stored, "names", [&] {
    Json keys = describe_pytorch_layers(stored);
    keys["max_length"] = kNameTokens;
    return keys;
  });
}

void import_codexglue_decoder(formats::StoredModel& stored, const formats::LoadOptions& /*options*/) {
  constexpr int64_t kTheirSourceLength = 256;
  constexpr int64_t kTheirBeam = 10;
  if (stored.type != "codexglue" || !stored.has_tensors("decoder.layers.") || !stored.has_tensors("dense.")) return;
  add_to_decoder(stored, "decoder.", "");
  add_to_decoder(stored, "dense.", "dense.");
  stored.task_length = std::min(kTheirSourceLength, stored.max_length);
  adopt_decoder(stored, "summaries", [&] {
    Json keys = describe_pytorch_layers(stored);
    keys.update({{"kind", "codexglue"},
                 {"max_length", std::min(kTextTokens, stored.options.input_rules().longest)},
                 {"beam", kTheirBeam}});
    return keys;
  });
}

void import_codegen_decoder(formats::StoredModel& stored, const formats::LoadOptions& options) {
  if (stored.type != formats::kCodeGenType || !stored.has_tensors("decoder")) return;
  const auto is_dictionary = [](const std::string& name) { return name.ends_with(models::kDictionarySuffix); };
  const bool is_dobf = std::ranges::any_of(stored.options.own.get<models::XlmOptions>().languages, is_dictionary);
  adopt_decoder(stored, is_dobf ? "deobfuscate" : "translate", [&] {
    formats::add_codegen_module(stored, kDecoder, find_codegen_decoder(stored, options.target_language));
    const bool tied = stored.contents.note("params/share_inout_emb") != "0";
    if (tied) stored.modules[kDecoder].erase("pred_layer.proj.weight");
    const int64_t width = stored.shape_of("embeddings.weight", 2, kDecoder)[1];
    const int64_t inner = stored.shape_of("ffns.0.lin1.weight", 2, kDecoder)[0];
    return Json{{"kind", "xlm"},
                {"layers", stored.count_layers("ffns.", ".lin1.weight", kDecoder)},
                {"heads", stored.options.own.get<models::AttentionOptions>().heads},
                {"feed_forward", inner},
                {"width", width},
                {"tied", tied},
                {"max_length", stored.max_length},
                {"beam", 1},
                {"length_penalty", 1}};
  });
}

}  // namespace cognate::tasks
