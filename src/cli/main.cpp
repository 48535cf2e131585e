#include <c10/util/Exception.h>
#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "base/error.h"
#include "base/memory.h"
#include "base/process/console.h"
#include "cli/run_program.h"
#include "kernels/memory_pool.h"

namespace cognate::cli {
namespace {

/// A closed one would go to the next file that is opened, and the log with it. Its stand-in fails as it would have.
void reserve_standard_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

/// Static objects are not destroyed. The threads that link a failed job's ranks may still be running, and CUDA's
/// libraries page in tens of megabytes as they unload, which would pass the memory budget.
[[noreturn]] void leave(int status) {
  std::fflush(stdout);
  std::_Exit(status);
}

[[noreturn]] void fail(int status, const char* message) {
  show_status("");
  spdlog::error("{}", message);
  leave(status);
}

}  // namespace
}  // namespace cognate::cli

int main(int argc, char** argv) {
  using namespace cognate;
  cli::reserve_standard_descriptors();
  start_console_log();
  kernels::use_memory_pool();
  kernels::keep_few_compiled_kernels();
  keep_heaps_small();
  setenv("KINETO_LOG_LEVEL", "6", /*overwrite=*/0);  // or the profiler logs each start and stop
  // Ctrl-C also ends the `tee` that reads the log, which must not end a run before it has saved.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);  // a write past the size limit then fails as on a full disk
  try {
    cli::leave(cli::run_program(argc, argv));
  } catch (const InputError& error) {
    cli::fail(cli::kBadInput, error.what());
  } catch (const c10::Error& error) {
    cli::fail(cli::kFailure, error.what_without_backtrace());
  } catch (const std::exception& error) {
    cli::fail(cli::kFailure, error.what());
  }
}
