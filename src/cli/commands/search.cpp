#include "api/outputs.h"
#include "cli/arguments.h"
#include "cli/command_line.h"
#include "cli/printing/print_matches.h"
#include "data/readers/source/source_text.h"

namespace cognate::cli {
namespace {

struct SearchArguments : SearchOptions {
  ModelArguments model;
  std::vector<std::string> sources;
  std::string code;  // the file
  std::string text;
  bool json = false;
};

std::string read_query(const std::string& file) {
  data::FileUses uses;
  uses.read(file);
  uses.write("", api::kMatches);
  uses.check();
  if (std::error_code missing; file != "-" && !fs::exists(file, missing)) {
    throw InputError("{} does not exist; --code takes a file, or - for standard input", printable(file));
  }
  std::string text = decode_text(read_file(file == "-" ? "/dev/stdin" : file, 1 << 20));
  if (is_blank(text)) throw InputError("{} is empty; give what to search for", printable(file));
  if (data::is_binary(text)) throw InputError("{} is binary; give a file of source code", printable(file));
  return text;
}

int search(const SearchArguments& arguments) {
  const std::vector<SearchResult> results =
      arguments.code.empty() ? search_text(arguments.model, arguments.sources, arguments.text, arguments)
                             : search_code(arguments.model, arguments.sources, read_query(arguments.code), arguments);
  arguments.json ? print_json(describe(results)) : print_table(results);
  return 0;
}

}  // namespace

void declare_search(CommandLine& line) {
  const auto [command, arguments] =
      line.add("search", search, "Find the functions that are most like some code, or that a text describes");
  arguments->model.declare(*command);
  declare_index(*command, arguments->sources, *arguments);
  command->add_option("--top", arguments->top, "How many results; 10 if left out")->check(within(api::kCounts));
  command->add_flag("--json", arguments->json, "Print one JSON array");
  CLI::App* query = command->add_option_group("Query")->footer("")->require_option(1);
  query->add_option("--code", arguments->code, "A file with the code to look for, or - for standard input")
      ->type_name("FILE");
  query->add_option("--text", arguments->text, "What the function does, in words")->type_name("QUERY");
}

}  // namespace cognate::cli
