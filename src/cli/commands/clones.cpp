#include <spdlog/spdlog.h>

#include <algorithm>

#include "cli/command_line.h"
#include "cli/indexed_sources.h"
#include "cli/printing/print_matches.h"

namespace cognate::cli {
namespace {

struct ClonesArguments : IndexArguments {
  double threshold = 0.8;
};

bool is_copies(const infer::Match& match) { return match.places[0].function->hash == match.places[1].function->hash; }

/// The `top` best, in which copies take at most half if there are pairs for the rest.
std::vector<infer::Match> choose_for_table(std::span<const infer::Match> all, int64_t top) {
  int64_t room_for_copies = std::max((top + 1) / 2, top - std::ranges::count_if(all, std::not_fn(is_copies)));
  std::vector<infer::Match> chosen;
  for (const infer::Match& match : all) {
    if (std::ssize(chosen) < top && (!is_copies(match) || room_for_copies-- > 0)) chosen.push_back(match);
  }
  return chosen;
}

int clones(const ClonesArguments& arguments) {
  constexpr int64_t kDefaultShown = 20;
  const IndexedSources sources(arguments.model.open(), arguments, infer::IndexedText::kCode);
  std::vector<infer::Match> matches =
      infer::find_clones(sources.functions, sources.embedder.row_format(), static_cast<float>(arguments.threshold));
  const int64_t found = std::ssize(matches);
  const int64_t copies = std::ranges::count_if(matches, is_copies);
  if (!arguments.json) {
    matches = choose_for_table(matches, arguments.top > 0 ? arguments.top : kDefaultShown);
  } else if (arguments.top > 0) {
    matches.resize(std::min(arguments.top, found));
  }
  (arguments.json ? print_json : print_table)(matches);
  std::fflush(stdout);
  spdlog::info("found {} of copies, and {} with a score of {} or more{}", counted(copies, "group"),
               counted(found - copies, "pair"), arguments.threshold,
               found == 0                    ? "; try a lower --threshold"
               : found > std::ssize(matches) ? fmt::format("; --top shows more than these {}", matches.size())
                                             : "");
  return 0;
}

}  // namespace

void declare_clones(CommandLine& line) {
  const auto [command, arguments] =
      line.add("clones", clones, "Find functions that are copies or near-copies of each other");
  arguments->declare(*command, "How many results; if left out, 20, or all with --json");
  command->add_option("--threshold", arguments->threshold, "The least cosine of a pair")
      ->capture_default_str()
      ->check(CLI::Range(-1.0, 1.0));
}

}  // namespace cognate::cli
