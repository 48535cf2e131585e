#include "api/arguments.h"

#include <set>

#include "data/readers/columns.h"
#include "tasks/task_model.h"

namespace cognate::api {

const Choices kDevices{"auto", "cpu", "cuda"};
const Choices kPrecisions{"fp32", "fp16", "bf16", "int8"};
const Choices kEncoders{"query", "key", "text"};
const Choices kExportFormats{"safetensors", "pytorch", "huggingface", "onnx", "gguf", "peft"};
const Choices kExportPrecisions{"fp32", "fp16", "int8"};

void check_choice(std::string_view flag, const std::string& value, const Choices& choices) {
  if (std::ranges::count(choices, value) > 0) return;
  throw InputError("{} is '{}'; use {}", flag, printable(value), list_alternatives(choices));
}

void check_number(std::string_view flag, int64_t value, Bounds bounds) {
  if (value >= bounds.least && value <= bounds.most) return;
  throw InputError("{} is {}; give a number from {} to {}", flag, value, bounds.least, bounds.most);
}

void check_optional(std::string_view flag, int64_t value, Bounds bounds) {
  if (value != 0) check_number(flag, value, bounds);
}

void check_compute(const DeviceChoice& compute) {
  check_choice("--device", compute.device, kDevices);
  check_choice("--precision", compute.precision, kPrecisions);
  check_optional("--dimensions", compute.dimensions, kCounts);
}

void check_max_length(int64_t length, const formats::StoredModel& stored) {
  if (const int64_t longest = stored.options.input_rules().longest; length > longest)
    throw InputError("--max-length is {}, but the model has positions for {} tokens; lower it", length, longest);
}

formats::StoredModel open_model(const ModelSource& model, const std::string& target_language) {
  check_choice("--encoder", model.encoder, kEncoders);
  return tasks::open_model(model.path, {.tokenizer = model.tokenizer,
                                        .encoder = model.encoder,
                                        .types = model.types,
                                        .target_language = target_language});
}

data::FileUses uses_of(const ModelSource& model, const formats::StoredModel& stored, data::FileUses all) {
  std::set<fs::path> paths{model.path, stored.path};
  for (const auto& entry : stored.contents.tensors) paths.insert(entry.second.file->path());
  for (const fs::path& one : paths) all.read(one, "the model");
  all.read(model.tokenizer, "the tokenizer");
  all.read(model.types, "the list of types");
  return all;
}

data::CorpusReader Input::open(data::ReadOptions options) const {
  std::vector<std::string> roles;
  for (const data::Role& role : data::kRoles) {
    if (data::takes_role(options.task_format, role.name)) roles.emplace_back(role.name);
  }
  for (const std::string& column : columns) {
    const std::string role = column.substr(0, column.find('='));
    if (std::ranges::count(roles, role) == 0 || column.size() <= role.size() + 1) {
      throw InputError(
          "--column is {}; {}", printable(column),
          roles.empty() ? "this task takes none" : "write ROLE=KEY, with the role " + list_alternatives(roles));
    }
    options.column_names[role].push_back(column.substr(role.size() + 1));
  }
  options.include = include;
  options.split = split.empty() ? data::Split::for_use(is_for_training ? data::Use::kTraining : options.task_format.use)
                                : data::Split{{split}, true};
  return {paths, std::move(options)};
}

}  // namespace cognate::api
