#include "cli/command_line.h"
#include "train/config/config.h"

namespace cognate::cli {
namespace {

struct OptionsArguments {};

int print_options(const OptionsArguments& /*arguments*/) {
  fmt::print("{}", train::Config().table().to_markdown());
  return 0;
}

}  // namespace

void declare_options(CommandLine& line) {
  line.add("options", print_options, "List every config key with its default, as Markdown");
}

}  // namespace cognate::cli
