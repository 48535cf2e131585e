#include "cli/stop_signal.h"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <string_view>

namespace cognate::cli {
namespace {

constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP};
std::atomic<Run*> run_to_cancel = nullptr;
std::atomic<bool> stop_asked = false;
std::atomic<bool> notice_due = false;

void ask_to_stop(int /*signal*/) {
  constexpr std::string_view kNotice = "\nstopping: this step will finish and be saved\n";
  const int saved_errno = errno;
  stop_asked = true;
  if (Run* run = run_to_cancel) run->cancel();
  [[maybe_unused]] const bool told =
      notice_due.exchange(false) && ::write(STDERR_FILENO, kNotice.data(), kNotice.size()) > 0;
  errno = saved_errno;
}

}  // namespace

StopSignal::StopSignal(Run& run, bool with_notice) {
  run_to_cancel = &run;
  notice_due = with_notice;
  stop_asked = false;
  struct sigaction action{};
  action.sa_handler = ask_to_stop;
  action.sa_flags = SA_RESTART;
  for (size_t i = 0; i < kSignals.size(); ++i) {
    sigaction(kSignals[i], nullptr, &previous_[i]);
    const bool under_nohup = kSignals[i] == SIGHUP && previous_[i].sa_handler == SIG_IGN;
    if (!under_nohup) sigaction(kSignals[i], &action, nullptr);
  }
}

StopSignal::~StopSignal() {
  run_to_cancel = nullptr;
  if (stop_asked) return;  // the process is on its way out, and a repeated signal must not change its exit status
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &previous_[i], nullptr);
}

}  // namespace cognate::cli
