#include "data/readers/source/split_source.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "base/memory.h"
#include "base/text.h"
#include "data/discover/languages.h"
#include "data/readers/source/first_edition.h"
#include "data/readers/source/notebook.h"
#include "data/readers/source/source_pieces.h"
#include "data/readers/source/source_text.h"
#include "syntax/outline/components.h"
#include "syntax/outline/outline.h"

namespace cognate::data {
namespace {

/// A stretch of a file that is in one language.
struct CodeBlock {
  std::string code;
  std::string language;
  int64_t first_line = 1;
  std::vector<int64_t> lines{};  // in the file, if they do not simply follow the first

  int64_t line_in_file(int64_t line) const {
    return lines.empty() ? first_line + line - 1 : lines[std::clamp<int64_t>(line, 1, std::ssize(lines)) - 1];
  }
};

/// The first paragraph, without the tags that follow it.
std::string_view summary_of(std::string_view doc) {
  doc = trimmed(doc);
  for (size_t end = doc.find('\n'); end != std::string_view::npos; end = doc.find('\n', end + 1)) {
    const std::string_view line = trimmed(doc.substr(end + 1, doc.find('\n', end + 1) - end - 1));
    if (line.empty() || line.starts_with('@') || line.starts_with(":param")) return trimmed(doc.substr(0, end));
  }
  return doc;
}

void describe(Record& record, const syntax::OutlinedFunction& function) {
  const auto set = [&](const char* field, std::string_view text) {
    if (!is_blank(text)) record.fields[field] = {std::string(text)};
  };
  set("qualified_name", function.qualified_name);
  set("header", function.header);
  if (const std::string_view summary = summary_of(function.doc); !summary.starts_with('@')) set("docstring", summary);
}

Items split_block(const CodeBlock& block, const ReadOptions& options) {
  const syntax::Language* grammar = syntax::language_named(block.language);
  if (grammar == nullptr) return cut_into_pieces(block.code, block.language);
  const auto outlined = syntax::outline(block.code, *grammar);
  if (const auto* failure = std::get_if<syntax::ParseFailure>(&outlined)) {
    return {Broken{failure->line, failure->reason}};
  }
  const auto& [functions, left_out] = std::get<syntax::Outline>(outlined);
  Items items;
  for (const syntax::OutlinedFunction& function : functions) {
    Record record = record_of_code(function.code, function.name, function.line, block.language);
    if (options.describe || options.task_format.layout == Layout::kDocumented) describe(record, function);
    items.emplace_back(std::move(record));
  }
  for (const auto& [noun, count] : left_out) items.emplace_back(Skipped{noun, count});
  return items;
}

std::variant<std::vector<CodeBlock>, Broken> find_blocks(std::string source, std::string_view kind) {
  std::vector<CodeBlock> blocks;
  if (kind == kComponent) {
    for (syntax::Script& script : syntax::scripts_of_component(source)) {
      blocks.push_back({std::move(script.text), std::string(script.language->name), script.first_line});
    }
  } else if (kind == kNotebook) {
    auto read = read_notebook(source);
    if (const auto* broken = std::get_if<Broken>(&read)) return *broken;
    auto& [language, cells] = std::get<Notebook>(read);
    for (Notebook::Cell& cell : cells) blocks.push_back({std::move(cell.code), language, 1, std::move(cell.lines)});
  } else {
    blocks.push_back({std::move(source), std::string(kind)});
  }
  std::erase_if(blocks, [](const CodeBlock& block) { return is_blank(block.code); });
  return blocks;
}

Record join_blocks(const std::vector<CodeBlock>& blocks) {
  std::string code;
  for (const CodeBlock& block : blocks) code.append(code.empty() ? "" : "\n\n").append(block.code);
  return record_of_code(code, "", blocks.front().line_in_file(1), blocks.front().language);
}

/// It may be valid all the same, so it is not broken. Macros keep many headers from parsing.
Skipped explain_lack_of_functions(const std::vector<CodeBlock>& blocks) {
  const syntax::Language* grammar = blocks.size() == 1 ? syntax::language_named(blocks[0].language) : nullptr;
  if (grammar == nullptr || grammar->has_macros) return {"functionless file"};
  const auto parsed = syntax::Tree::parse_file(blocks[0].code, *grammar);
  const auto* failure = std::get_if<syntax::ParseFailure>(&parsed);
  if (failure == nullptr) return {"functionless file"};
  return {"functionless file", 1,
          fmt::format("{}: the grammar for {} fails near this line, and no function was found",
                      blocks[0].line_in_file(failure->line), grammar->name)};
}

Items split_blocks(std::string source, std::string_view kind, const ReadOptions& options) {
  const auto found = find_blocks(std::move(source), kind);
  if (const auto* broken = std::get_if<Broken>(&found)) return {*broken};
  const auto& blocks = std::get<std::vector<CodeBlock>>(found);
  if (options.whole_files && !blocks.empty()) return {join_blocks(blocks)};
  Items items;
  for (const CodeBlock& block : blocks) {
    for (Item& item : split_block(block, options)) {
      if (auto* record = std::get_if<Record>(&item)) record->line = block.line_in_file(record->line);
      if (auto* broken = std::get_if<Broken>(&item)) broken->line = block.line_in_file(broken->line);
      items.push_back(std::move(item));
    }
  }
  const auto is_skipped = [](const Item& item) { return std::holds_alternative<Skipped>(item); };
  if (std::ranges::all_of(items, is_skipped)) items.emplace_back(explain_lack_of_functions(blocks));
  return items;
}

}  // namespace

Items split_source(std::string_view text, std::string_view kind, const ReadOptions& options) {
  if (is_blank(text)) return {Skipped{"empty file"}};
  if (options.edition == Edition::kFirst && !options.whole_files) {
    return first_edition::split_source(with_unix_line_ends(text), kind);
  }
  // The memory estimate allows for one large tree, though the held-out examples are read beside the others.
  constexpr size_t kLargeSource = 64 << 10;
  static std::mutex large_mutex;
  std::unique_lock alone(large_mutex, std::defer_lock);
  if (text.size() > kLargeSource) alone.lock();
  Items items = split_blocks(with_unix_line_ends(text), kind, options);
  if (alone) release_freed_memory();
  return items;
}

}  // namespace cognate::data
