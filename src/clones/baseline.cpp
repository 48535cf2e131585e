#include "clones/baseline.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "base/hash.h"
#include "clones/paths.h"
#include "clones/shape.h"
#include "formats/json_file.h"

namespace cognate::clones {
namespace {

constexpr int kBaselineVersion = 1;

using Function = Baseline::Function;

Function identify(const CloneGroup::Member& member, const Signatures& signatures, RelativePaths& paths) {
  // As the file would give it back, which holds only UTF-8.
  const auto as_stored = [](const std::string& text) {
    return is_utf8(text) ? text : Json::parse(to_text(text)).get<std::string>();
  };
  return {as_stored(paths.of(member.file)), as_stored(full_name(member)), to_hex(member.text_hash),
          signatures.at(member.text_hash)};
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

/// A way to know a function again: the two have the same key, and so many equal parts in their signatures.
struct Identity {
  std::string (*key)(const Function&);
  size_t least_equal;
};

constexpr size_t kRelated = kSignatureParts / 4;

/// From the surest to the least sure.
constexpr auto kIdentities = std::to_array<Identity>({
    {[](const Function& one) { return one.text + one.file + '\n' + one.name; }, 0},
    {[](const Function& one) { return one.shape + one.file + '\n' + one.name; }, 0},
    {[](const Function& one) { return one.text + one.name; }, 0},
    {[](const Function& one) { return one.text; }, 0},
    {[](const Function& one) { return one.file + '\n' + one.name; }, kRelated},
    {[](const Function& one) { return one.shape; }, 0},
    {[](const Function& one) { return last_part(one.name, ".:\\"); }, kRelated},
});

/// Takes out the most like `entry`, if that is like enough.
Entry* take_match(const Entry& entry, std::vector<Entry*>& free, size_t least_equal) {
  if (free.empty()) return nullptr;
  const auto likeness = [&](const Entry* one) { return count_equal_parts(one->function.shape, entry.function.shape); };
  const auto best = least_equal == 0 ? free.end() - 1 : std::ranges::max_element(free, {}, likeness);
  if (likeness(*best) < least_equal) return nullptr;
  Entry* const match = *best;
  free.erase(best);
  return match;
}

void match_entries(std::span<Entry> known, std::span<Entry> found) {
  for (const auto& [key, least_equal] : kIdentities) {
    std::unordered_map<std::string, std::vector<Entry*>> free;
    for (Entry& entry : std::views::reverse(known)) {
      if (entry.match == nullptr) free[key(entry.function)].push_back(&entry);
    }
    for (Entry& entry : found) {
      Entry* const match = entry.match == nullptr ? take_match(entry, free[key(entry.function)], least_equal) : nullptr;
      if (match == nullptr) continue;
      entry.match = match;
      match->match = &entry;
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
      if (entries[end].function.shape != entries[end].match->function.shape) group.functions[end].is_new = true;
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
      for (const Json& one : group)
        functions.push_back({one.at("file"), one.at("name"), one.at("text"), one.at("shape")});
    }
    return baseline;
  });
}

Baseline Baseline::of(const Clones& found, const Signatures& signatures, uint64_t fingerprint, const fs::path& path) {
  Baseline baseline{to_hex(fingerprint), found.threshold, found.overlap, {}};
  RelativePaths paths(fs::absolute(path).parent_path());
  for (const CloneGroup& group : found.groups) {
    std::vector<Function>& functions = baseline.groups.emplace_back();
    for (const CloneGroup::Member& member : group.functions) functions.push_back(identify(member, signatures, paths));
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
      lines.push_back(Json{{"file", one.file}, {"name", one.name}, {"text", one.text}, {"shape", one.shape}}.dump());
    text += fmt::format("{}\n[\n  {}\n]", &group == groups.data() ? "" : ",", fmt::join(lines, ",\n  "));
  }
  write_file_atomically(path, text + "\n]}\n");
}

int64_t Baseline::remove_known(std::vector<CloneGroup>& found, const Signatures& signatures,
                               const fs::path& path) const {
  std::vector<Entry> before;
  for (size_t group = 0; group < groups.size(); ++group) {
    for (const Function& function : groups[group]) before.push_back({function, group});
  }
  std::vector<Entry> now;
  RelativePaths paths(fs::absolute(path).parent_path());
  for (size_t group = 0; group < found.size(); ++group) {
    for (const CloneGroup::Member& member : found[group].functions)
      now.push_back({identify(member, signatures, paths), group});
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
