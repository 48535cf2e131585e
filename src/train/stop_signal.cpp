#include "train/stop_signal.h"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <string_view>

namespace cognate::train {
namespace {

constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP};
std::atomic<bool> stop_asked = false;
std::atomic<bool> notice_due = false;

void ask_to_stop(int /*signal*/) {
  constexpr std::string_view kNotice = "\nstopping: this step will finish and be saved\n";
  const int saved_errno = errno;
  stop_asked = true;
  [[maybe_unused]] const bool told =
      notice_due.exchange(false) && ::write(STDERR_FILENO, kNotice.data(), kNotice.size()) > 0;
  errno = saved_errno;
}

}  // namespace

StopSignal::StopSignal(bool with_notice) {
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
  if (received()) return;  // the process is on its way out, and a repeated signal must not change its exit status
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &previous_[i], nullptr);
}

bool StopSignal::received() const { return stop_asked; }

}  // namespace cognate::train
