#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "clones/alignment.h"
#include "clones/paths.h"
#include "clones/reports.h"
#include "clones/texts.h"
#include "report/html.h"
#include "syntax/language.h"

namespace cognate::clones {
namespace {

using report::escaped;
using Member = CloneGroup::Member;
using CodeByHash = std::unordered_map<uint64_t, std::string>;

constexpr std::string_view kCloneStyle =
#include "clones.css.inc"
    ;

/// The code of only so many links is shown, in all and of one group.
constexpr size_t kMostLinks = 2000;
constexpr size_t kMostLinksOfGroup = 20;

/// Those of new functions first, and then those of near-copies.
std::vector<CloneGroup::Link> choose_links(const CloneGroup& group, size_t room) {
  std::vector<CloneGroup::Link> links = group.links;
  std::ranges::stable_sort(links, {}, [&](const CloneGroup::Link& link) {
    const Member& one = group.functions[link.one];
    const Member& other = group.functions[link.other];
    return std::pair(one.is_new != true && other.is_new != true, one.text_hash == other.text_hash);
  });
  links.resize(std::min({links.size(), kMostLinksOfGroup, room}));
  return links;
}

/// A function's text starts at its first token, so the other lines lose the indent that the first has lost.
std::vector<std::string_view> split_lines(std::string_view code) {
  std::vector<std::string_view> lines;
  for (const auto line : std::views::split(code, '\n')) lines.emplace_back(line.begin(), line.end());
  size_t indent = SIZE_MAX;
  for (const std::string_view line : lines | std::views::drop(1))
    indent = std::min(indent, line.find_first_not_of(" \t"));
  if (indent == SIZE_MAX) return lines;
  // Unless a bracket on a line of its own shows that indent, the least is the body's.
  const auto is_bracket = [&](std::string_view line) {
    return line.find_first_not_of(" \t") == indent &&
           (std::strchr("{})", line[indent]) != nullptr || line.substr(indent) == "end");
  };
  const bool starts_with_body = lines[1].find_first_not_of(" \t") == indent && !is_bracket(lines[1]);
  if (starts_with_body || std::ranges::none_of(lines | std::views::drop(1), is_bracket))
    indent -= std::min<size_t>(indent, lines[1].starts_with('\t') ? 1 : 4);
  for (std::string_view& line : lines | std::views::drop(1)) line.remove_prefix(std::min(indent, line.size()));
  return lines;
}

/// With the words marked that `other` lacks.
std::string mark_words(std::string_view line, std::string_view other) {
  std::vector<std::string_view> theirs = syntax::words_of(other);
  std::ranges::sort(theirs);
  std::string html;
  for (const std::string_view word : syntax::words_of(line)) {
    if (std::ranges::binary_search(theirs, word)) continue;
    const auto before = static_cast<size_t>(word.data() - line.data());
    html += fmt::format("{}<mark>{}</mark>", escaped(line.substr(0, before)), escaped(word));
    line.remove_prefix(before + word.size());
  }
  return html + escaped(line);
}

std::string show_member(const Member& member) {
  return fmt::format("{}<b>{}</b> {}:{}", member.is_new == true ? "<em>new</em> " : "", escaped(full_name(member)),
                     escaped(member.file), member.line);
}

std::string show_link(const CloneGroup& group, const CloneGroup::Link& link, const CodeByHash& code) {
  const Member& one = group.functions[link.one];
  const Member& other = group.functions[link.other];
  const std::vector<std::string_view> left = split_lines(code.at(one.text_hash));
  const std::vector<std::string_view> right = split_lines(code.at(other.text_hash));
  const auto cells = [](const Member& member, std::optional<size_t> number, std::span<const std::string_view> lines,
                        std::optional<size_t> facing, std::span<const std::string_view> facing_lines) -> std::string {
    if (!number) return R"(<td class="number"></td><td class="gap"></td>)";
    return fmt::format(R"(<td class="number">{}</td><td{}>{}</td>)", member.line + static_cast<int64_t>(*number),
                       facing ? "" : R"( class="alone")",
                       facing ? mark_words(lines[*number], facing_lines[*facing]) : escaped(lines[*number]));
  };
  std::string html = fmt::format(
      "<table>\n<caption>{}</caption>\n<colgroup><col class=\"number\"><col><col class=\"number\"><col></colgroup>\n"
      "<tr><th colspan=\"2\">{}</th><th colspan=\"2\">{}</th></tr>\n",
      one.text_hash == other.text_hash
          ? "The same text"
          : fmt::format("Cosine {:.3f}{}", link.score,
                        link.overlap ? fmt::format(", overlap {:.2f}", *link.overlap) : ""),
      show_member(one), show_member(other));
  for (const auto& [i, j] : align_lines(left, right))
    html += fmt::format("<tr>{}{}</tr>\n", cells(one, i, left, j, right), cells(other, j, right, i, left));
  return html + "</table>\n";
}

std::string show_group(const CloneGroup& group, std::span<const CloneGroup::Link> links, const CodeByHash& code,
                       bool is_open) {
  std::string html =
      fmt::format("<details{}>\n<summary>{:.3f} {} and {}</summary>\n", is_open ? " open" : "", group.score,
                  show_member(group.functions.front()), counted(std::ssize(group.functions) - 1, "other"));
  if (group.functions.size() > 2 || links.empty()) {
    html += "<ul>\n";
    for (const Member& member : group.functions) html += fmt::format("<li>{}</li>\n", show_member(member));
    html += "</ul>\n";
  }
  for (const CloneGroup::Link& link : links) html += show_link(group, link, code);
  if (const size_t rest = group.links.size() - links.size(); rest > 0)
    html += fmt::format("<p>The code of {} is not shown.</p>\n", counted(static_cast<int64_t>(rest), "more pair"));
  return html + "</details>\n";
}

}  // namespace

std::string make_page(const Clones& found) {
  constexpr size_t kOpenGroups = 20;
  std::vector<std::vector<CloneGroup::Link>> shown;
  std::vector<Wanted> wanted;
  CodeByHash code;
  size_t room = kMostLinks;
  for (const CloneGroup& group : found.groups) {
    room -= shown.emplace_back(choose_links(group, room)).size();
    for (const CloneGroup::Link& link : shown.back()) {
      for (const Member* member : {&group.functions[link.one], &group.functions[link.other]}) {
        if (code.try_emplace(member->text_hash).second) wanted.push_back({member->file, member->text_hash});
      }
    }
  }
  read_code(wanted, [&](size_t number, const data::Record& one) { code.at(wanted[number].hash) = one.text("code"); });

  std::string body = fmt::format("<h1>{} of clones</h1>\n<p>{}.{}</p>\n", counted(std::ssize(found.groups), "group"),
                                 escaped(found.meaning),
                                 found.known > 0 ? fmt::format(" The baseline has {} more.", found.known) : "");
  for (size_t i = 0; i < shown.size(); ++i) body += show_group(found.groups[i], shown[i], code, i < kOpenGroups);
  return report::make_document("Clones", kCloneStyle, body);
}

}  // namespace cognate::clones
