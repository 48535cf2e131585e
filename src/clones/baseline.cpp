#include "clones/baseline.h"

#include <algorithm>
#include <deque>
#include <unordered_map>

#include "base/hash.h"
#include "clones/paths.h"
#include "formats/json_file.h"

namespace cognate::clones {
namespace {

constexpr int kBaselineVersion = 1;

using Function = Baseline::Function;

Function identify(const CloneGroup::Member& member, RelativePaths& paths) {
  // As the file would give it back, which holds only UTF-8.
  const auto as_stored = [](const std::string& text) {
    return is_utf8(text) ? text : Json::parse(to_text(text)).get<std::string>();
  };
  return {as_stored(paths.of(member.file)), as_stored(full_name(member)), to_hex(member.text_hash)};
}

/// A function of the baseline or of the sources, with its counterpart in the other.
struct Entry {
  Function function;
  size_t group;
  const Entry* match = nullptr;
};

std::string last_part(const std::string& text, const char* separators) {
  return text.substr(text.find_last_of(separators) + 1);
}

/// From the surest way to know a function again to the least sure.
constexpr auto kIdentities = std::to_array<std::string (*)(const Function&)>({
    [](const Function& one) { return one.text + one.file + '\n' + one.name; },
    [](const Function& one) { return one.text + one.name; },
    [](const Function& one) { return one.text; },
    [](const Function& one) { return one.file + '\n' + one.name; },
    [](const Function& one) { return last_part(one.file, "/") + '\n' + one.name; },
    [](const Function& one) { return one.name; },
    [](const Function& one) { return last_part(one.name, ".:\\"); },
});

void match_entries(std::span<Entry> known, std::span<Entry> found) {
  for (const auto identity : kIdentities) {
    std::unordered_map<std::string, std::vector<Entry*>> free;
    for (Entry& entry : std::views::reverse(known)) {
      if (entry.match == nullptr) free[identity(entry.function)].push_back(&entry);
    }
    for (Entry& entry : found) {
      const auto same = entry.match == nullptr ? free.find(identity(entry.function)) : free.end();
      if (same == free.end() || same->second.empty()) continue;
      entry.match = same->second.back();
      same->second.back()->match = &entry;
      same->second.pop_back();
    }
  }
}

/// `entries` are the group's.
void mark_new(CloneGroup& group, std::span<const Entry> entries) {
  for (size_t i = 0; i < entries.size(); ++i) group.functions[i].is_new = entries[i].match == nullptr;
  for (const CloneGroup::Link& link : group.links) {
    const Entry* one = entries[link.one].match;
    const Entry* other = entries[link.other].match;
    if (one == nullptr || other == nullptr || one->group == other->group) continue;
    for (const size_t end : {link.one, link.other}) {
      if (entries[end].function.text != entries[end].match->function.text) group.functions[end].is_new = true;
    }
  }
}

}  // namespace

Baseline Baseline::read(const fs::path& path) {
  constexpr uint64_t kLimit = 256 << 20;
  return with_json(decode_text(read_file(path, kLimit)), path, [&](const Json& document) {
    if (!document.is_object() || document.value("format", "") != kBaselineFormat) {
      throw InputError("{} is not a baseline of `cognate clones`; to make one, give --baseline a new file",
                       printable(path.string()));
    }
    formats::check_format(document, kBaselineFormat, kBaselineVersion, path);
    Baseline baseline{document.at("model"), document.at("threshold"), document.at("overlap"), {}};
    for (const Json& group : document.at("groups")) {
      std::vector<Function>& functions = baseline.groups.emplace_back();
      for (const Json& one : group) functions.push_back({one.at("file"), one.at("name"), one.at("text")});
    }
    return baseline;
  });
}

Baseline Baseline::of(const Clones& found, uint64_t fingerprint, const fs::path& path) {
  Baseline baseline{to_hex(fingerprint), found.threshold, found.overlap, {}};
  RelativePaths paths(fs::absolute(path).parent_path());
  for (const CloneGroup& group : found.groups) {
    std::vector<Function>& functions = baseline.groups.emplace_back();
    for (const CloneGroup::Member& member : group.functions) functions.push_back(identify(member, paths));
    std::ranges::sort(functions);
  }
  std::ranges::sort(baseline.groups);
  return baseline;
}

/// With a line for each function, so that a change to it is easy to review.
void Baseline::write(const fs::path& path) const {
  Json header = formats::format_header(kBaselineFormat, kBaselineVersion);
  header.update({{"model", model}, {"threshold", threshold}, {"overlap", overlap}});
  std::string text = header.dump();
  text.replace(text.size() - 1, 1, R"(,"groups":[)");
  for (const std::vector<Function>& group : groups) {
    std::vector<std::string> lines;
    lines.reserve(group.size());
    for (const Function& one : group)
      lines.push_back(Json{{"file", one.file}, {"name", one.name}, {"text", one.text}}.dump());
    text += fmt::format("{}\n[\n  {}\n]", &group == groups.data() ? "" : ",", fmt::join(lines, ",\n  "));
  }
  write_file_atomically(path, text + "\n]}\n");
}

int64_t Baseline::remove_known(std::vector<CloneGroup>& found, const fs::path& path) const {
  std::vector<Entry> before;
  for (size_t group = 0; group < groups.size(); ++group) {
    for (const Function& function : groups[group]) before.push_back({function, group});
  }
  std::vector<Entry> now;
  RelativePaths paths(fs::absolute(path).parent_path());
  for (size_t group = 0; group < found.size(); ++group) {
    for (const CloneGroup::Member& member : found[group].functions) now.push_back({identify(member, paths), group});
  }
  match_entries(before, now);

  std::span<const Entry> rest = now;
  for (CloneGroup& group : found) {
    mark_new(group, rest.first(group.functions.size()));
    rest = rest.subspan(group.functions.size());
  }
  return static_cast<int64_t>(std::erase_if(found, [](const CloneGroup& group) {
    return std::ranges::none_of(group.functions, [](const auto& member) { return member.is_new == true; });
  }));
}

}  // namespace cognate::clones
