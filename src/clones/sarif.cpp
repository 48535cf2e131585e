#include <algorithm>

#include "base/hash.h"
#include "base/json.h"
#include "base/version.h"
#include "clones/groups.h"
#include "clones/paths.h"
#include "clones/reports.h"
#include "data/discover/gitignore.h"

namespace cognate::clones {
namespace {

constexpr const char* kRule = "duplicate-function";
constexpr const char* kRootId = "SRCROOT";

fs::path find_root(const fs::path& source) {
  for (fs::path folder = fs::weakly_canonical(fs::absolute(source)); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (data::is_repository(folder)) return folder;
  }
  return fs::current_path();
}

std::string as_uri(std::string_view path) {
  std::string uri;
  for (const unsigned char letter : path) {
    const bool is_plain = letter < 0x80 && (std::isalnum(letter) != 0 || std::strchr("-._~/", letter) != nullptr);
    uri += is_plain ? std::string(1, static_cast<char>(letter)) : fmt::format("%{:02X}", letter);
  }
  return uri;
}

/// In a message, square brackets make a link and braces a placeholder.
std::string as_plain_text(std::string_view text) {
  std::string plain;
  for (const char letter : printable(text)) {
    if (letter == '[' || letter == ']' || letter == '\\') plain += '\\';
    plain.append(letter == '{' || letter == '}' ? 2 : 1, letter);
  }
  return plain;
}

std::string name_in_message(const Location& function) {
  return function.name.empty() ? "an unnamed function" : as_plain_text(full_name(function));
}

Json locate(const Location& function, RelativePaths& paths) {
  const std::string& path = paths.of(function.file);
  const Json artifact = path.starts_with("../")
                            ? Json{{"uri", "file://" + as_uri((paths.folder() / path).lexically_normal().string())}}
                            : Json{{"uri", as_uri(path)}, {"uriBaseId", kRootId}};
  const Json region{{"startLine", function.line}, {"endLine", function.last_line}};
  return {{"physicalLocation", {{"artifactLocation", artifact}, {"region", region}}}};
}

/// It stands at the function `own`. One that it is linked to comes first among the others.
Json make_result(const CloneGroup& group, size_t own, RelativePaths& paths) {
  constexpr size_t kMostRelated = 20;
  const auto link =
      std::ranges::find_if(group.links, [&](const auto& one) { return one.one == own || one.other == own; });
  std::vector<size_t> others{link->one == own ? link->other : link->one};
  for (size_t i = 0; i < group.functions.size() && others.size() < kMostRelated; ++i) {
    if (i != own && i != others.front()) others.push_back(i);
  }

  const CloneGroup::Member& function = group.functions[own];
  const CloneGroup::Member& partner = group.functions[others.front()];
  const std::string message = fmt::format(
      "{} is {} of [{}](1){}.", name_in_message(function),
      function.text_hash == partner.text_hash ? "a copy" : fmt::format("a near-copy (cosine {:.2f})", link->score),
      name_in_message(partner), others.size() > 1 ? fmt::format(", in a group of {}", group.functions.size()) : "");
  Json result{{"ruleId", kRule},
              {"ruleIndex", 0},
              {"level", "warning"},
              {"message", {{"text", message}}},
              {"locations", Json::array({locate(function, paths)})},
              {"relatedLocations", Json::array()},
              {"partialFingerprints", {{"functionText/v1", to_hex(function.text_hash)}}}};
  for (const size_t other : others) {
    Json related = locate(group.functions[other], paths);
    related["id"] = result["relatedLocations"].size() + 1;
    related["message"] = {{"text", name_in_message(group.functions[other])}};
    result["relatedLocations"].push_back(std::move(related));
  }
  if (function.is_new) result["baselineState"] = "new";
  return result;
}

}  // namespace

std::string make_sarif(const Clones& found, const fs::path& source) {
  RelativePaths paths(find_root(source));
  const Json rule{
      {"id", kRule},
      {"name", "DuplicateFunction"},
      {"shortDescription", {{"text", "A function is a copy or near-copy of another"}}},
      {"fullDescription", {{"text", "Functions are alike but for names, layout, order and a few lines."}}},
      {"help", {{"text", "Have them share their code, or accept them with `cognate clones --update-baseline`."}}}};
  Json run{{"tool", {{"driver", {{"name", "Cognate"}, {"version", version()}, {"rules", Json::array({rule})}}}}},
           {"originalUriBaseIds", {{kRootId, {{"uri", "file://" + as_uri((paths.folder() / "").string())}}}}},
           {"properties", {{"threshold", found.threshold}, {"overlap", found.overlap}, {"meaning", found.meaning}}}};
  Json results = Json::array();
  for (const CloneGroup& group : found.groups) {
    // A review shows only changed lines, and which of two new clones was there first is not known.
    for (size_t i = 0; i < group.functions.size(); ++i) {
      if (group.functions[i].is_new.value_or(i == 0)) results.push_back(make_result(group, i, paths));
    }
  }
  run["results"] = std::move(results);
  Json log{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"}, {"version", "2.1.0"}};
  log["runs"].push_back(std::move(run));
  return to_text(log);
}

}  // namespace cognate::clones
