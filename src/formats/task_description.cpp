#include "formats/task_description.h"

#include <algorithm>
#include <array>

#include "models/encoder.h"
#include "nn/pooling.h"

namespace cognate::formats {
namespace {

/// Format version 1 knows these by their files alone. Any other module is listed under `modules`.
constexpr auto kUnlistedModules =
    std::to_array<std::string_view>({models::kMainModule, models::kKeyModule, models::kTextModule, models::kMlmModule,
                                     "link_head", "type_head", "decoder"});

}  // namespace

Json describe(const models::TaskShape& shape) {
  Json keys{{"kind", shape.kind}};
  if (!shape.pooling.empty()) keys["pooling"] = shape.pooling;
  keys.update(shape.heads);
  for (const std::string& module : shape.modules) {
    if (std::ranges::count(kUnlistedModules, module) == 0) keys["modules"].push_back(module);
  }
  return keys;
}

models::TaskShape read_task_shape(const Json& described, const models::ModelOptions& encoder,
                                  const std::string& source) {
  models::TaskShape shape;
  shape.kind = described.at("kind").get<std::string>();
  shape.pooling = described.value("pooling", "");
  shape.heads = described;
  for (const char* key : {"kind", "pooling", "modules"}) shape.heads.erase(key);

  const nn::Pooling* mode = nn::find_pooling(shape.pooling);
  const bool is_projection = shape.pooling == models::kProjection && encoder.projection > 0;
  require_task_key(shape.pooling.empty() || is_projection || (mode != nullptr && !mode->uses_final_states), "pooling",
                   source);
  return shape;
}

std::vector<std::string> module_names(const Json& described, const std::string& source) {
  std::vector<std::string> names(kUnlistedModules.begin(), kUnlistedModules.end());
  for (const std::string& listed : value_or(described, "modules", std::vector<std::string>())) {
    const bool is_plain_name = listed.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
    require_task_key(is_plain_name && std::ranges::count(names, listed) == 0, "modules", source);
    names.push_back(listed);
  }
  return names;
}

void require_task_key(bool holds, std::string_view key, const std::string& source) {
  if (holds) return;
  throw InputError("{}: task.{} does not fit this model; restore the file from a copy", printable(source), key);
}

}  // namespace cognate::formats
