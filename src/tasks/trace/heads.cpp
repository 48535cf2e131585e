#include "formats/task_description.h"
#include "tasks/trace/spec.h"
#include "tasks/trace/trace.h"

namespace cognate::tasks {
namespace {

Json describe_links(const LinkShape& shape) {
  return {{"architecture", shape.architecture}, {"adds_similarity", shape.adds_similarity}};
}

class TraceHeads final : public Heads {
 public:
  /// A head of the same architecture is kept as it is, with its pooling.
  void describe(models::TaskShape& shape, const HeadContext& context) const override {
    const std::string& architecture = context.options.own.get<TraceOptions>().architecture;
    if (LinkShape::of(context.initial).architecture == architecture) {
      shape = context.initial;
    } else {
      shape.heads = describe_links({architecture});
    }
  }

  void add_to(models::Model& model) const override {
    if (has_text_encoder(model.description().task)) model.add_encoder(models::kTextModule);
    model.add<LinkHead>(model.encoder().output_width(model.description().compared_pooling()),
                        LinkShape::of(model.description().task));
  }

  void check_stored(const formats::StoredModel& stored) const override {
    const bool is_known =
        std::ranges::count(TraceOptions::architectures(), LinkShape::of(stored.task).architecture) > 0;
    formats::require_task_key(is_known, "architecture", stored.config_path);
  }

  bool has_text_encoder(const models::TaskShape& shape) const override {
    return LinkShape::of(shape).architecture == "twin";
  }
  bool reads_pairs(const models::TaskShape& shape) const override { return LinkShape::of(shape).reads_pairs(); }

  void adopt(TaskOptions& options, const Options& table, const models::TaskShape& initial) const override {
    const std::string theirs = LinkShape::of(initial).architecture;
    if (!theirs.empty() && !table.given("task.architecture")) options.own.get<TraceOptions>().architecture = theirs;
  }
};

}  // namespace

LinkShape LinkShape::of(const models::TaskShape& task) {
  if (task.kind != "trace" || !task.has_head()) return {};
  return {task.heads.at("architecture").get<std::string>(), task.heads.at("adds_similarity").get<bool>()};
}

std::shared_ptr<const Heads> trace_heads() { return std::make_shared<TraceHeads>(); }

/// TraceBERT's single encoder is a RobertaForSequenceClassification.
void import_tracebert_head(formats::StoredModel& stored, const formats::LoadOptions& /*options*/) {
  if (stored.type != "tracebert") return;
  const bool single = stored.has_tensors("bert.roberta.");
  formats::StoredModel::Names head;
  for (const std::string parameter : {"dense.weight", "dense.bias", "output_layer.weight", "output_layer.bias"}) {
    const std::string renamed =
        parameter.starts_with("dense") ? parameter : "out_proj" + parameter.substr(parameter.find('.'));
    const std::string name = single ? "bert.classifier." + renamed : "cls." + parameter;
    if (!stored.contents.tensors.contains(name)) return;
    head[parameter] = name;
  }
  stored.modules[LinkHead::kName] = head;
  const char* architecture = single ? "cross" : stored.modules.contains(models::kTextModule) ? "twin" : "siamese";
  stored.task.kind = "trace";
  stored.task.pooling = single ? "cls" : "mean";
  stored.task.heads = describe_links({architecture, /*adds_similarity=*/false});
}

}  // namespace cognate::tasks
