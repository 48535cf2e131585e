#include "formats/task_description.h"

#include <algorithm>
#include <set>

#include "data/readers/line_reader.h"
#include "formats/model_folder.h"

namespace cognate::formats {

constexpr size_t kMostTypes = 1 << 18;

Json describe(const models::TaskShape& shape) {
  Json keys{{"kind", shape.kind}};
  if (!shape.pooling.empty()) keys["pooling"] = shape.pooling;
  if (shape.head == models::Head::kLink)
    keys.update({{"architecture", shape.architecture}, {"adds_similarity", shape.adds_similarity}});
  if (shape.head == models::Head::kTypes) keys.update({{"type_width", shape.type_width}, {"types", shape.types}});
  if (shape.has_decoder()) keys["decoder"] = describe_options(shape.decoder);
  return keys;
}

models::TaskShape read_task_shape(const Json& described, const models::ModelOptions& encoder,
                                  const std::string& source) {
  models::TaskShape shape;
  shape.kind = described.at("kind").get<std::string>();
  shape.pooling = described.value("pooling", "");
  shape.head = described.contains("architecture") ? models::Head::kLink
               : described.contains("types")      ? models::Head::kTypes
               : described.contains("decoder")    ? models::Head::kDecoder
                                                  : models::Head::kNone;
  const auto require = [&](bool holds, std::string_view key) {
    if (!holds)
      throw InputError("{}: task.{} does not fit this model; restore the file from a copy", printable(source), key);
  };
  const auto is_one_of = [](std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, word) > 0;
  };
  require(is_one_of(shape.pooling, {"", "mean", "cls"}) || (shape.pooling == "projection" && encoder.projection > 0),
          "pooling");
  if (shape.head == models::Head::kLink) {
    described.at("architecture").get_to(shape.architecture);
    described.at("adds_similarity").get_to(shape.adds_similarity);
    require(is_one_of(shape.architecture, {"siamese", "twin", "cross"}), "architecture");
  } else if (shape.head == models::Head::kTypes) {
    described.at("types").get_to(shape.types);
    described.at("type_width").get_to(shape.type_width);
    require(!shape.types.empty() && shape.types.size() <= kMostTypes, "types");
    require(shape.type_width > 0 && shape.type_width <= 16384, "type_width");
  } else if (shape.has_decoder()) {
    Options table;
    shape.decoder.declare(table.section("decoder"));
    table.read(to_text({{"decoder", described.at("decoder")}}, -1), source);
    table.validate();
    require(shape.decoder.max_length.has_value(), "decoder");
    shape.decoder.resolve(encoder, *shape.decoder.max_length);
    require(shape.decoder.misfit(encoder).empty(), "decoder");
  }
  return shape;
}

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

}  // namespace cognate::formats
