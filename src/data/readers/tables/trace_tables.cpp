// TraceBERT's three tables. The issues and the links are held in memory, and the commits stream.

#include <map>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "data/readers/file_reader.h"
#include "data/readers/tables/csv.h"
#include "data/readers/tables/python_list.h"

namespace cognate::data {
namespace {

constexpr const char* kUnquoted = "the row has more cells than the header; put text that holds the separator in quotes";

std::optional<std::string> find_table(const fs::path& folder, const std::string& name) {
  for (const char* ending : {"", ".csv", ".gz", ".csv.gz"}) {
    if (fs::is_regular_file(folder / (name + ending))) return (folder / (name + ending)).string();
  }
  return std::nullopt;
}

std::string joined(std::string_view first, const std::vector<std::string>& rest) {
  std::string text(trimmed(first));
  for (const std::string& part : rest) {
    if (!is_blank(part)) text.append(text.empty() ? "" : " ").append(part);
  }
  return text;
}

class TraceTables final : public FileReader {
 public:
  TraceTables(const CorpusFile& file, bool with_unlinked, Edition edition)
      : file_(file), with_unlinked_(with_unlinked), edition_(edition), commits_(file.path, {"commit_id", "summary"}) {}

 private:
  struct Link {
    std::string issue;
    int64_t line;
  };

  bool read_more(Items& items) override {
    if (!std::exchange(started_, true)) {
      read_issues(items);
      if (file_.companions.size() > 1) read_links(items);
      return true;
    }
    if (!commits_.next()) return !std::exchange(finished_, true) && finish(items);
    const std::string id(trimmed(commits_["commit_id"]));
    const std::string_view diff = trimmed(commits_["diff"]);
    const bool is_literal =
        diff.starts_with('[') || diff.starts_with("{'") || diff.starts_with("{\"") || diff == "set()";
    const auto lines = is_literal ? parse_python_list(diff) : std::vector{std::string(diff)};
    auto linked = links_.extract(whole_id(id));
    if (commits_.overflows() || id.empty() || !lines) {
      items.emplace_back(Broken{commits_.line(), commits_.overflows() ? kUnquoted
                                                 : id.empty()         ? "commit_id is empty"
                                                                      : "diff is not a Python list of strings"});
      return true;
    }
    Record record;
    record.line = commits_.line();
    record.fields = {{"commit", {id}}, {"code", {joined(commits_["summary"], *lines)}}, {"language", {"other"}}};
    if (linked.empty() && with_unlinked_) items.emplace_back(record);
    if (linked.empty()) return true;
    for (const Link& link : linked.mapped()) items.emplace_back(with_issue(record, link.issue));
    return true;
  }

  /// pandas writes the id 1 as 1.0 if its column has a gap.
  std::string whole_id(const std::string& id) const {
    const size_t point = id.find_first_not_of("0123456789");
    const bool has_zero_fraction = point > 0 && point != std::string::npos && id.substr(point) == ".0";
    return has_zero_fraction && edition_ != Edition::kFirst ? id.substr(0, point) : id;
  }

  /// As the table of issues spells it, if that has it.
  std::string issue_id(const std::string& id) const {
    for (const std::string& spelling : {id, whole_id(id), id + ".0"}) {
      if (issues_.contains(spelling) && whole_id(spelling) == whole_id(id)) return spelling;
    }
    return id;
  }

  Record with_issue(Record record, const std::string& issue) {
    record.fields.insert({{"issue", {issue}}, {"docstring", {issues_.at(issue)}}, {"group", {issue}}});
    given_.insert(issue);
    return record;
  }

  void read_issues(Items& items) {
    for (CsvReader rows(file_.companions[0], {"issue_id", "issue_desc"}); rows.next();) {
      const std::string id(trimmed(rows["issue_id"]));
      const std::string text = joined(rows["issue_desc"], {std::string(trimmed(rows["issue_comments"]))});
      const char* fault = rows.overflows() ? kUnquoted : id.empty() ? "issue_id is empty" : nullptr;
      if (fault == nullptr && issues_.try_emplace(id, text).first->second != text) fault = "issue_id is given twice";
      if (fault != nullptr) items.emplace_back(Broken{rows.line(), fault, file_.companions[0]});
    }
  }

  void read_links(Items& items) {
    std::set<std::pair<std::string, std::string>> seen;
    for (CsvReader rows(file_.companions[1], {"issue_id", "commit_id"}); rows.next();) {
      const std::string issue = issue_id(std::string(trimmed(rows["issue_id"])));
      const std::string commit = whole_id(std::string(trimmed(rows["commit_id"])));
      if (!issues_.contains(issue)) {
        items.emplace_back(Broken{rows.line(), "there is no issue " + printable(issue), file_.companions[1]});
      } else if (seen.emplace(issue, commit).second) {
        links_[commit].push_back({issue, rows.line()});
      }
    }
  }

  bool finish(Items& items) {
    for (const auto& [commit, links] : links_) {
      items.emplace_back(Broken{links[0].line, "there is no commit " + printable(commit), file_.companions[1]});
    }
    for (const auto& entry : issues_) {
      if (with_unlinked_ && !given_.contains(entry.first)) items.emplace_back(with_issue({}, entry.first));
    }
    return true;
  }

  CorpusFile file_;
  bool with_unlinked_;
  Edition edition_;
  CsvReader commits_;
  std::map<std::string, std::string> issues_;
  std::map<std::string, std::vector<Link>> links_;  // by commit, until that is read
  std::set<std::string> given_;                     // issues
  bool started_ = false;
  bool finished_ = false;
};

}  // namespace

CorpusFile list_trace_tables(const std::string& folder, size_t number, bool needs_links) {
  const auto commits = find_table(folder, "commit_file");
  const auto issues = find_table(folder, "issue_file");
  const auto links = find_table(folder, "link_file");
  if (!commits || !issues || (needs_links && !links)) {
    throw InputError("{} has no {}; give the folder that holds issue_file, commit_file and link_file",
                     printable(folder),
                     !commits  ? "commit_file"
                     : !issues ? "issue_file"
                               : "link_file");
  }
  CorpusFile file{.path = *commits, .input = number, .language = {}, .name_hash = hash_bytes("", number)};
  file.companions = {*issues};
  if (links) file.companions.push_back(*links);
  return file;
}

std::unique_ptr<FileReader> open_trace_tables(const CorpusFile& file, const ReadOptions& options) {
  return std::make_unique<TraceTables>(file, options.task_format.use != Use::kTraining, options.edition);
}

}  // namespace cognate::data
