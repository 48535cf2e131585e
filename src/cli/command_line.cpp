#include "cli/command_line.h"

#include <algorithm>
#include <array>
#include <cstdio>

#include "base/error.h"
#include "cli/run_program.h"
#include "cli/version.h"

namespace cognate::cli {

using Declare = void(CommandLine&);
Declare declare_pretrain, declare_finetune, declare_resume, declare_plan, declare_report, declare_doctor,
    declare_options, declare_export, declare_inspect, declare_embed, declare_search, declare_clones, declare_evaluate,
    declare_predict, declare_score, declare_mine, declare_augment, declare_tokenizer, declare_worker;

/// In the order of the help.
constexpr std::array kCommands{declare_pretrain, declare_finetune, declare_resume,    declare_plan,    declare_report,
                               declare_doctor,   declare_options,  declare_export,    declare_inspect, declare_embed,
                               declare_search,   declare_clones,   declare_evaluate,  declare_predict, declare_score,
                               declare_mine,     declare_augment,  declare_tokenizer, declare_worker};

CommandLine::CommandLine(int argc, char** argv)
    : app_("Trains contrastive encoders of source code.", "cognate"), words_(argv + std::min(argc, 1), argv + argc) {
  app_.set_version_flag("--version", describe_build, "Print the version, LibTorch's, CUDA's and the backends");
  app_.require_subcommand(0, 1);
  app_.footer(examples_of(""));
  app_.get_formatter()->enable_footer_formatting(false);
  for (Declare* declare : kCommands) declare(*this);
}

int CommandLine::run() {
  try {
    app_.parse(std::vector(words_.rbegin(), words_.rend()));  // CLI11 takes them from the back
  } catch (const CLI::ParseError& error) {
    return app_.exit(error) == 0 ? 0 : kBadInput;
  }
  if (!chosen_) throw InputError("no command was given\n{}", app_.help());
  const int status = chosen_();
  if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write to standard output");
  return status;
}

int run_program(int argc, char** argv) { return CommandLine(argc, argv).run(); }

}  // namespace cognate::cli
