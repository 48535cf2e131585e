#include "cli/worker/jobs.h"

#include "api/arguments.h"
#include "augment/augmenter.h"
#include "cli/printing/print_matches.h"
#include "cli/printing/print_scores.h"
#include "cognate/clones.h"
#include "cognate/export.h"
#include "data/discover/languages.h"
#include "infer/chunk_embedder.h"
#include "infer/embed.h"
#include "kernels/l2_normalize.h"
#include "tasks/task_model.h"

namespace cognate::cli {
namespace {

using Texts = std::vector<std::string>;

/// With a twin's encoder for text.
models::Model load_for_python(const formats::StoredModel& stored, const DeviceChoice& compute) {
  api::check_compute(compute);
  if (!tasks::has_text_encoder(stored.task)) return infer::load_encoder(stored, compute);
  models::Model model = tasks::load_task_model(stored);
  infer::move_to_device(model, compute);
  return model;
}

/// Why the code does not parse, if so, and the variants.
Json augment_job(const Request& request) {
  const std::string code = request.get("code");
  const std::string language = request.get("language");
  data::check_language(language, "language");
  augment::AugmentOptions options;
  if (request.get<bool>("preserving")) options.keep_behaviour();
  augment::NamePool pool;
  pool.add(code, language);
  const augment::Augmenter augmenter(code, language, options);
  Tally tally;
  Texts texts = augmenter.with_variants(request.get<int64_t>("variants"), Random(request.get<int64_t>("seed")).with(0),
                                        pool.names(), tally);
  texts.erase(texts.begin());
  return Json::array({augmenter.has_grammar() ? augmenter.fault() : "", texts});
}

Json export_job(const Request& request) {
  ExportOptions options;
  request.read("format", options.format);
  request.read("precision", options.precision);
  request.read("pool", options.pooling);
  request.read("max_length", options.max_length);
  cognate::export_model(request.model(), request.get("output"), options);
  return {};
}

Json evaluate_job(const Request& request) {
  EvaluateOptions options;
  options.compute = request.compute();
  options.include = request.included();
  request.read("task", options.task);
  request.read("pool", options.pooling);
  request.read("max_length", options.max_length);
  request.read("beam", options.beam);
  request.read("output_length", options.output_length);
  request.read("length_penalty", options.length_penalty);
  request.read("from_language", options.from);
  request.read("to_language", options.to);
  request.read("adversarial", options.adversarial);
  request.read("columns", options.columns);
  request.read("split", options.split);
  request.read("language", options.language);
  request.read("skip_broken", options.skip_broken);
  request.read("train", options.train);
  request.read("predictions", options.predictions);
  request.read("trec_run", options.trec_run);
  request.read("top", options.top);
  return describe(cognate::evaluate(request.model(), request.get<Texts>("data"), options));
}

Json search_job(const Request& request) {
  SearchOptions options;
  request.read(options);
  request.read("top", options.top);
  const auto sources = request.get<Texts>("sources");
  return describe(request.has("text") ? search_text(request.model(), sources, request.get("text"), options)
                                      : search_code(request.model(), sources, request.get("code"), options));
}

Json clones_job(const Request& request) {
  CloneOptions options;
  request.read(options);
  request.read("threshold", options.threshold);
  request.read("overlap", options.overlap);
  request.read("baseline", options.baseline);
  request.read("update_baseline", options.update_baseline);
  request.read("sarif", options.sarif);
  request.read("html", options.html);
  const Clones found = find_clones(request.model(), request.get<Texts>("sources"), options);
  return {{"groups", describe(found.groups)},
          {"threshold", found.threshold},
          {"overlap", found.overlap},
          {"meaning", found.meaning},
          {"known", found.known}};
}

}  // namespace

ServedEncoder::ServedEncoder(const formats::StoredModel& stored, const DeviceChoice& compute)
    : model_(load_for_python(stored, compute)), tuned_pooling_(stored.task.pooling) {}

Json ServedEncoder::describe() const {
  const infer::ChunkEmbedder embedder(model_, std::string(model_.encoder().trained_output()));
  return {{"fingerprint", to_hex(embedder.fingerprint())},
          {"width", model_.encoder().output_width(infer::choose_pooling(model_, ""))},
          {"max_length", model_.description().max_length}};
}

at::Tensor ServedEncoder::embed(const Request& request) const {
  const Texts texts = request.get<Texts>("texts");
  if (request.has("role")) return kernels::l2_normalize(embed_as(request.get("role"), texts));
  const infer::Prompt prompt =
      request.has("prompt") ? infer::prompt_named(model_.description(), request.get("prompt")) : infer::Prompt();
  const at::Tensor vectors =
      infer::embed(model_, texts, infer::choose_pooling(model_, request.get("pool")), prompt).vectors;
  return request.get<bool>("normalize") ? kernels::l2_normalize(vectors) : vectors;
}

at::Tensor ServedEncoder::embed_as(const std::string& role, std::span<const std::string> texts) const {
  const models::Description& description = model_.description();
  const std::string pooling = infer::choose_pooling(model_, tuned_pooling_);
  if (role != "query" || texts.empty()) {
    const infer::Prompt prompt = role == "document" ? infer::document_prompt(description) : infer::Prompt();
    return infer::embed(model_, texts, pooling, prompt).vectors;
  }
  const infer::Prompt prompt = infer::query_prompt(description);
  const std::vector<tokenize::Encoded> encoded = infer::encode_all(description, texts, prompt);
  return infer::embed_ids(model_, model_.text_encoder(), infer::ids_of(encoded), pooling, prompt.unpooled).cpu();
}

Json do_job(const Request& request) {
  const std::string job = request.get("job");
  if (job == "augment") return augment_job(request);
  if (job == "folder") return folder_of_run(request);
  if (job == "export") return export_job(request);
  if (job == "evaluate") return evaluate_job(request);
  if (job == "search") return search_job(request);
  if (job == "clones") return clones_job(request);
  throw std::runtime_error(fmt::format("there is no job '{}'; install Cognate again", printable(job)));
}

}  // namespace cognate::cli
