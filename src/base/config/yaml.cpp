#include "base/config/yaml.h"

#include <spdlog/fmt/fmt.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <map>
#include <sstream>
#include <utility>

#include "base/text.h"

namespace cognate {
namespace {

constexpr size_t kMostYamlValues = 200'000;
constexpr size_t kMostYamlBytes = 16 << 20;

[[noreturn]] void refuse_size(const YAML::Mark& mark) {
  throw YAML::ParserException(mark, fmt::format("it has over {} values or {} MiB, with its aliases expanded",
                                                kMostYamlValues, kMostYamlBytes >> 20));
}

/// The scanner reads all of a list in brackets before it reports the first item.
void check_separators(std::string_view text) {
  YAML::Mark mark;
  size_t separators = 0;
  for (const char letter : text) {
    if (letter == '\n') ++mark.line;
    if ((letter == ',' || letter == '[' || letter == '{') && ++separators > kMostYamlValues) refuse_size(mark);
  }
}

/// Measures the documents without building them.
class SizeCheck final : public YAML::EventHandler {
 public:
  void OnDocumentStart(const YAML::Mark& mark) override {
    // yaml-cpp takes a stray comma for an empty document, again and again.
    if (std::exchange(document_start_, mark.pos) == mark.pos) throw YAML::ParserException(mark, "unexpected character");
  }
  void OnDocumentEnd() override { anchored_.clear(); }
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { OnScalar(mark, "", anchor, ""); }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override { add(mark, anchored_[anchor]); }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    add(mark, anchored_[anchor] = {1, value.size()});
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.emplace_back(anchor, total_);
    add(mark, {});
  }
  void OnSequenceEnd() override {
    const auto [anchor, before] = open_.back();
    anchored_[anchor] = {total_.values - before.values, total_.bytes - before.bytes};
    open_.pop_back();
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    OnSequenceStart(mark, tag, anchor, style);
  }
  void OnMapEnd() override { OnSequenceEnd(); }

 private:
  struct Size {
    size_t values = 1;
    size_t bytes = 0;
  };

  void add(const YAML::Mark& mark, const Size& size) {
    total_ = {total_.values + size.values, total_.bytes + size.bytes};
    if (total_.values > kMostYamlValues || total_.bytes > kMostYamlBytes) refuse_size(mark);
  }

  int document_start_ = -1;
  Size total_;
  std::map<YAML::anchor_t, Size> anchored_;
  std::vector<std::pair<YAML::anchor_t, Size>> open_;  // each with the total before it
};

}  // namespace

std::vector<YAML::Node> load_yaml(const std::string& text) {
  check_separators(text);
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  for (SizeCheck check; parser.HandleNextDocument(check);) {
  }
  return YAML::LoadAll(text);
}

std::string yaml_string(std::string_view bytes) {
  if (!is_utf8(bytes)) {
    return "!!binary " + YAML::EncodeBase64(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  }
  std::string quoted = "\"";
  for (const char letter : bytes) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    const auto byte = static_cast<unsigned char>(letter);
    quoted += byte < 0x20 || byte == 0x7f ? fmt::format("\\u{:04x}", byte) : std::string(1, letter);
  }
  return quoted + '"';
}

std::string bytes_of_scalar(const YAML::Node& scalar) {
  if (scalar.Tag() != "tag:yaml.org,2002:binary") return scalar.Scalar();
  const std::vector<unsigned char> bytes = YAML::DecodeBase64(scalar.Scalar());
  return {bytes.begin(), bytes.end()};
}

}  // namespace cognate
