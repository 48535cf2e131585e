#include "base/config/options_json.h"
#include "formats/task_description.h"
#include "models/decoders/decoder.h"
#include "tasks/generation/spec.h"
#include "tasks/task_model.h"

namespace cognate::tasks {
namespace {

using models::DecoderOptions;

/// As the keys of the config's `decoder` section would be read. Messages call the file `source`.
DecoderOptions read_decoder(const models::TaskShape& shape, const std::string& source = "config.json") {
  DecoderOptions decoder;
  Options table;
  decoder.declare(table.section("decoder"));
  table.read(to_text({{"decoder", shape.heads.at("decoder")}}, -1), source);
  table.validate();
  return decoder;
}

DecoderOptions resolved_decoder(const models::TaskShape& shape, const models::ModelOptions& encoder,
                                const std::string& source) {
  DecoderOptions decoder = read_decoder(shape, source);
  formats::require_task_key(decoder.max_length.has_value(), "decoder", source);
  decoder.resolve(encoder, *decoder.max_length);
  formats::require_task_key(decoder.misfit(encoder).empty(), "decoder", source);
  return decoder;
}

/// One task's decoder serves another's, if their shapes agree.
class DecoderHeads final : public Heads {
 public:
  explicit DecoderHeads(int64_t output_length) : output_length_(output_length) {}

  void describe(models::TaskShape& shape, const HeadContext& context) const override {
    update_on_resume(shape, context.options);
  }

  void add_to(models::Model& model) const override {
    const models::Description& description = model.description();
    if (const tokenize::Roles& roles = description.tokenizer.roles(); roles.before.empty() || roles.after.empty()) {
      throw InputError("the tokenizer has no marker such as {} a text, which a decoder needs; use another",
                       roles.after.empty() ? "</s> to end" : "<s> to start");
    }
    model.encoder().require_fp32_embedding();
    model.adopt(
        models::Decoder::kName,
        models::make_decoder(model.encoder(), resolved_decoder(description.task, description.options, "config.json")));
  }

  void check_stored(const formats::StoredModel& stored) const override {
    resolved_decoder(stored.task, stored.options, stored.config_path);
  }

  void adopt(TaskOptions& options, const Options& table, const models::TaskShape& initial) const override {
    if (!initial.heads.contains("decoder")) return;
    const DecoderOptions theirs = read_decoder(initial);
    auto& ours = options.own.get<DecoderOptions>();
    if (!table.given("decoder.kind")) ours.kind = theirs.kind;
    if (ours.kind != theirs.kind) return;
    for (const auto key : {&DecoderOptions::layers, &DecoderOptions::heads, &DecoderOptions::feed_forward}) {
      if (!(ours.*key)) ours.*key = theirs.*key;
    }
  }

  void check_options(const TaskOptions& options, const models::ModelOptions& encoder, Options& table) const override {
    if (const std::string fault = options.own.get<DecoderOptions>().misfit(encoder); !fault.empty())
      table.report("decoder.heads", fault);
  }

  void resolve(TaskOptions& options, const models::ModelOptions& encoder) const override {
    options.own.get<DecoderOptions>().resolve(encoder, output_length_);
  }

  bool can_reuse(const models::TaskShape& shape, const models::TaskShape& initial) const override {
    return initial.heads.contains("decoder") && read_decoder(shape).has_shape_of(read_decoder(initial));
  }

  void update_on_resume(models::TaskShape& shape, const TaskOptions& options) const override {
    shape.heads["decoder"] = options_to_json(options.own.get<DecoderOptions>());
  }

 private:
  int64_t output_length_;
};

Json describe_contracode_decoder(const formats::StoredModel& stored) {
  if (stored.options.family().is_recurrent) {
    throw InputError("{}: of ContraCode's LSTM for names only the encoder is read; fine-tune it with `init`",
                     printable(stored.path));
  }
  const int64_t inner = stored.shape_of("layers.0.linear1.weight", 2, models::Decoder::kName)[0];
  return {{"layers", stored.count_layers("layers.", ".linear1.weight", models::Decoder::kName)},
          {"feed_forward", inner},
          {"max_length", kNameTokens}};
}

}  // namespace

void declare_decoder(TaskOptions& options, Section section) {
  options.own.get<DecoderOptions>().declare(std::move(section));
}

std::shared_ptr<const Heads> decoder_heads(int64_t output_length) {
  return std::make_shared<DecoderHeads>(output_length);
}

void import_contracode_decoder(formats::StoredModel& stored, const formats::LoadOptions& /*options*/) {
  if (stored.type != "contracode names") return;
  stored.task.kind = "names";
  stored.add_module(models::Decoder::kName, stored.root + "decoder.");
  try {
    stored.task.heads["decoder"] = describe_contracode_decoder(stored);
    stored.task.heads["decoder"] = options_to_json(resolved_decoder(stored.task, stored.options, stored.path));
  } catch (const InputError& error) {
    mark_heads_unusable(stored, "names", error.what());
  }
}

}  // namespace cognate::tasks
