#include "tasks/generation/heads.h"

#include "base/config/options_json.h"
#include "formats/task_description.h"
#include "models/decoders/copy_head.h"
#include "models/decoders/selective_read.h"
#include "models/languages.h"
#include "tasks/generation/spec.h"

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

}  // namespace

DecoderOptions resolved_decoder(const models::TaskShape& shape, const models::ModelOptions& encoder,
                                const std::string& source) {
  DecoderOptions decoder = read_decoder(shape, source);
  formats::require_task_key(decoder.max_length.has_value(), "decoder", source);
  decoder.resolve(encoder, *decoder.max_length);
  formats::require_task_key(decoder.misfit(encoder).empty(), "decoder", source);
  return decoder;
}

std::vector<std::string> stored_languages(const models::TaskShape& shape) {
  return value_or(shape.heads, "languages", std::vector<std::string>());
}

void DecoderHeads::describe(models::TaskShape& shape, const HeadContext& context) const {
  update_on_resume(shape, context.options);
}

void DecoderHeads::add_to(models::Model& model) const {
  const models::Description& description = model.description();
  if (const tokenize::Roles& roles = description.tokenizer.roles(); roles.before.empty() || roles.after.empty()) {
    throw InputError("the tokenizer has no marker such as {} a text, which a decoder needs; use another",
                     roles.after.empty() ? "</s> to end" : "<s> to start");
  }
  model.encoder().require_fp32_embedding();
  if (const std::string fault = read_decoder(description.task).misfit(description.options); !fault.empty())
    throw InputError("{}", fault);  // only now is the number of positions known
  const DecoderOptions options = resolved_decoder(description.task, description.options, "config.json");
  const models::Decoder& decoder = model.adopt(
      models::Decoder::kName, models::make_decoder(model.encoder(), options, stored_languages(description.task)));
  if (options.copy) model.add<models::CopyHead>(model.encoder(), decoder);
  if (options.selective_read) model.add<models::SelectiveRead>(model.encoder(), decoder);
}

void DecoderHeads::check_stored(const formats::StoredModel& stored) const {
  resolved_decoder(stored.task, stored.options, stored.config_path);
  formats::require_task_key(models::check_languages("", stored_languages(stored.task)).empty(), "languages",
                            stored.config_path);
}

void DecoderHeads::adopt(TaskOptions& options, const Options& table, const models::TaskShape& initial) const {
  if (!initial.heads.contains("decoder")) return;
  const DecoderOptions theirs = read_decoder(initial);
  auto& ours = options.own.get<DecoderOptions>();
  if (ours.kind == "auto") ours.kind = theirs.kind;
  if (ours.kind != theirs.kind) return;
  for (const auto key :
       {&DecoderOptions::layers, &DecoderOptions::heads, &DecoderOptions::feed_forward, &DecoderOptions::width}) {
    if (!(ours.*key)) ours.*key = theirs.*key;
  }
  if (!table.given("decoder.tied")) ours.tied = theirs.tied;
  if (!table.given("decoder.copy")) ours.copy = theirs.copy;
  if (!table.given("decoder.selective_read")) ours.selective_read = theirs.selective_read;
}

void DecoderHeads::check_options(const TaskOptions& options, const models::ModelOptions& encoder,
                                 Options& table) const {
  const std::string fault = options.own.get<DecoderOptions>().misfit(encoder);
  if (!fault.empty()) table.report(fault.substr(0, fault.find(' ')), fault);
}

void DecoderHeads::resolve(TaskOptions& options, const models::ModelOptions& encoder) const {
  options.own.get<DecoderOptions>().resolve(encoder, output_length_);
}

bool DecoderHeads::can_reuse(const models::TaskShape& shape, const models::TaskShape& initial) const {
  return initial.heads.contains("decoder") && read_decoder(shape).has_shape_of(read_decoder(initial)) &&
         stored_languages(shape) == stored_languages(initial);
}

void DecoderHeads::update_on_resume(models::TaskShape& shape, const TaskOptions& options) const {
  shape.heads["decoder"] = options_to_json(options.own.get<DecoderOptions>());
}

void declare_decoder(TaskOptions& options, Section section) {
  options.own.get<DecoderOptions>().declare(std::move(section));
}

}  // namespace cognate::tasks
