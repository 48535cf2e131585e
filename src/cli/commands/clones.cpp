#include <spdlog/spdlog.h>

#include <algorithm>

#include "cli/arguments.h"
#include "cli/command_line.h"
#include "cli/printing/print_matches.h"
#include "cli/run_program.h"
#include "clones/groups.h"

namespace cognate::cli {
namespace {

struct ClonesArguments : CloneOptions {
  ModelArguments model;
  std::vector<std::string> sources;
  int64_t top = 0;
  bool json = false;
  bool groups = false;
  bool fail_on_new = false;
};

/// Programs that give a threshold and read the JSON were written for pairs.
bool lists_pairs(const ClonesArguments& arguments) {
  const bool needs_groups = arguments.groups || arguments.fail_on_new || arguments.overlap ||
                            !(arguments.baseline + arguments.sarif + arguments.html).empty();
  return arguments.pairs || (arguments.json && arguments.threshold && !needs_groups);
}

/// The `top` best, in which exact copies take at most half if there are others for the rest.
std::vector<CloneGroup> choose_for_table(std::span<const CloneGroup> all, int64_t top) {
  int64_t room_for_copies = std::max((top + 1) / 2, top - std::ranges::count_if(all, std::not_fn(clones::is_exact)));
  std::vector<CloneGroup> chosen;
  for (const CloneGroup& group : all) {
    if (std::ssize(chosen) < top && (!clones::is_exact(group) || room_for_copies-- > 0)) chosen.push_back(group);
  }
  return chosen;
}

/// Gives how many it printed.
size_t print_groups(std::span<const CloneGroup> groups, const ClonesArguments& arguments) {
  constexpr int64_t kDefaultShown = 20;
  if (arguments.json) {
    if (arguments.top > 0) groups = groups.first(std::min<size_t>(arguments.top, groups.size()));
    print_json(describe(groups));
    return groups.size();
  }
  const std::vector<CloneGroup> chosen = choose_for_table(groups, arguments.top > 0 ? arguments.top : kDefaultShown);
  print_table(chosen);
  return chosen.size();
}

void log_summary(const Clones& found, size_t printed, const ClonesArguments& arguments) {
  const int64_t exact = std::ranges::count_if(found.groups, clones::is_exact);
  const bool suggests_more = found.groups.empty() && arguments.baseline.empty() && !arguments.fail_on_new;
  spdlog::info("found {} of copies, and {} with a score of {} or more{}{}", counted(exact, "group"),
               counted(std::ssize(found.groups) - exact, lists_pairs(arguments) ? "pair" : "other group"),
               found.threshold,
               found.known > 0 ? fmt::format(", besides {} in the baseline", counted(found.known, "group")) : "",
               suggests_more ? fmt::format("; try a lower {}", found.overlap > 0 ? "--overlap" : "--threshold")
               : found.groups.size() > printed ? fmt::format("; --top shows more than these {}", printed)
                                               : "");
}

int clones(const ClonesArguments& arguments) {
  if (std::error_code missing;
      arguments.fail_on_new && !arguments.baseline.empty() && !fs::exists(arguments.baseline, missing)) {
    throw InputError("the baseline {} does not exist; to write it, run this once without --fail-on-new",
                     printable(arguments.baseline));
  }
  CloneOptions options = static_cast<const CloneOptions&>(arguments);
  options.pairs = lists_pairs(arguments);
  const Clones found = find_clones(arguments.model, arguments.sources, options);
  const size_t printed = print_groups(found.groups, arguments);
  std::fflush(stdout);
  log_summary(found, printed, arguments);
  if (!arguments.fail_on_new || found.groups.empty()) return 0;
  spdlog::error("{} of clones; share their code, or accept them with {}",
                counted(std::ssize(found.groups), "new group"),
                arguments.baseline.empty() ? "--baseline FILE" : "--update-baseline");
  return kNewClones;
}

void declare_gate(CLI::App& command, ClonesArguments& arguments) {
  const auto add_file = [&](const char* flag, std::string& file, const char* help) {
    command.add_option(flag, file, help)->type_name("FILE")->check(is_not_empty);
  };
  add_file("--baseline", arguments.baseline, "Leave out the groups that this file knows; it is written if it is new");
  CLI::Option* update = command.add_flag("--update-baseline", arguments.update_baseline, "Write the baseline again");
  command.add_flag("--fail-on-new", arguments.fail_on_new, "Exit with status 3 if a group is not in the baseline")
      ->excludes(update);
  add_file("--sarif", arguments.sarif, "Also write the groups as SARIF, for code review");
  add_file("--html", arguments.html, "Also write a page that shows them side by side");
}

}  // namespace

void declare_clones(CommandLine& line) {
  const auto [command, arguments] =
      line.add("clones", clones, "Find functions that are copies or near-copies of each other");
  arguments->model.declare(*command);
  declare_index(*command, arguments->sources, *arguments);
  command->add_option("--top", arguments->top, "How many groups to print; if left out, 20, or all with --json")
      ->check(within(api::kCounts));
  command->add_option("--threshold", arguments->threshold, "The least cosine of a pair; if left out, it is calibrated")
      ->check(CLI::Range(-1.0, 1.0));
  command
      ->add_option("--overlap", arguments->overlap,
                   "The least share of their tokens that near-copies have in common, discounted for short ones; 0.56, "
                   "or 0 with --threshold")
      ->check(CLI::Range(0.0, 1.0));
  declare_gate(*command, *arguments);
  command->add_flag("--json", arguments->json, "Print one JSON array");
  CLI::Option* pairs =
      command->add_flag("--pairs", arguments->pairs, "List pairs instead of groups, as --json with --threshold does");
  command->add_flag("--groups", arguments->groups, "List groups even then")->excludes(pairs);
  pairs->excludes("--fail-on-new");
}

}  // namespace cognate::cli
