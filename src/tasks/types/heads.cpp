#include <algorithm>
#include <set>

#include "data/readers/line_reader.h"
#include "formats/task_description.h"
#include "tasks/task_model.h"
#include "tasks/types/spec.h"
#include "tasks/types/type_head.h"
#include "tasks/types/typed_code.h"

namespace cognate::tasks {
namespace {

constexpr size_t kMostTypes = 1 << 18;

/// One type on each line.
std::vector<std::string> read_type_vocabulary(const fs::path& path) {
  std::vector<std::string> types;
  std::set<std::string> seen;
  data::LineReader lines(data::InputStream(path.string()));
  while (const auto line = lines.next()) {
    const std::string type(trimmed(line->text));
    if (type.empty()) continue;
    const char* fault = type.find_first_of(" \t") != std::string::npos ? "has a space in it"
                        : !seen.insert(type).second                    ? "stands twice"
                        : types.size() == kMostTypes                   ? "is past the limit of 262,144 types"
                                                                       : nullptr;
    if (fault != nullptr) {
      throw InputError("{}:{}: {} {}; write each type once, on a line of its own", printable(path.string()),
                       line->number, printable(type, 60), fault);
    }
    types.push_back(type);
  }
  if (types.empty()) throw InputError("{} is empty; write one type on each line", printable(path.string()));
  return types;
}

Json describe_types(const std::vector<std::string>& types, int64_t inner_width) {
  return {{"type_width", inner_width}, {"types", types}};
}

void check_types(const Json& keys, const std::string& source) {
  const size_t count = keys.at("types").get<std::vector<std::string>>().size();
  const auto width = keys.at("type_width").get<int64_t>();
  formats::require_task_key(count > 0 && count <= kMostTypes, "types", source);
  formats::require_task_key(width > 0 && width <= models::kMaxWidth, "type_width", source);
}

class TypeHeads final : public Heads {
 public:
  void describe(models::TaskShape& shape, const HeadContext& context) const override {
    const std::string file = vocabulary_file(context.options);
    const auto theirs = context.initial.kind == shape.kind
                            ? context.initial.heads.value("types", std::vector<std::string>())
                            : std::vector<std::string>();
    const auto types = !file.empty()     ? read_type_vocabulary(file)
                       : !theirs.empty() ? theirs
                                         : collect_types(context.corpus);
    shape.heads =
        !theirs.empty() && types == theirs ? context.initial.heads : describe_types(types, context.encoder.width);
  }

  void add_to(models::Model& model) const override {
    const Json& keys = model.description().task.heads;
    model.add<TypeHead>(model.encoder(), keys.at("types").get<std::vector<std::string>>(),
                        keys.at("type_width").get<int64_t>());
  }

  void check_stored(const formats::StoredModel& stored) const override {
    check_types(stored.task.heads, stored.config_path);
  }

  std::string vocabulary_file(const TaskOptions& options) const override {
    return options.own.get<TypesOptions>().types;
  }

  void check_options(const TaskOptions& options, const models::ModelOptions& /*encoder*/,
                     Options& table) const override {
    try {
      if (const std::string file = vocabulary_file(options); !file.empty()) read_type_vocabulary(file);
    } catch (const InputError& error) {
      table.report("task.types", fmt::format("task.types: {}", error.what()));
    }
  }
};

Json describe_contracode_types(const formats::StoredModel& stored, std::string vocabulary) {
  const std::vector<int64_t>& shape = stored.shape_of("2.weight", 2, TypeHead::kName);
  if (vocabulary.empty()) vocabulary = (fs::path(stored.path).parent_path() / "target_wl").string();
  const auto types = fs::exists(vocabulary) ? read_type_vocabulary(vocabulary) : std::vector<std::string>();
  if (std::ssize(types) != shape[0]) {
    throw InputError("{} predicts {} types, but {} {}; give its target_wl with --types, or in a config with task.types",
                     printable(stored.path), shape[0], printable(vocabulary),
                     types.empty() ? "does not exist" : fmt::format("has {}", types.size()));
  }
  return describe_types(types, shape[1]);
}

}  // namespace

std::shared_ptr<const Heads> type_heads() { return std::make_shared<TypeHeads>(); }

void import_contracode_types(formats::StoredModel& stored, const formats::LoadOptions& options) {
  if (stored.type != "contracode types") {
    if (options.types.empty() || !options.refuse_other_tokenizer) return;
    throw InputError("{} is no type model of ContraCode's, so it takes no --types; leave that out",
                     printable(stored.path));
  }
  stored.task.kind = "types";
  stored.add_module(TypeHead::kName, stored.root + "output.");
  try {
    stored.task.heads = describe_contracode_types(stored, options.types);
    check_types(stored.task.heads, stored.path);
  } catch (const InputError& error) {
    mark_heads_unusable(stored, "types", error.what());
  }
}

}  // namespace cognate::tasks
