#include "base/process/console.h"

#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>

namespace cognate {
namespace {

constexpr const char* kLoggerName = "cognate";

class Console final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  void set_status(std::string_view line) {
    const std::scoped_lock lock(mutex_);
    listener ? listener("status", line) : print("", line);
  }

  void set_speaker(std::string_view speaker) {
    const std::scoped_lock lock(mutex_);
    speaker_ = fmt::format("{}: ", speaker);
  }

  std::function<void(std::string_view kind, std::string_view text)> listener;
  int listeners_width = 0;

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    const std::string kind = message.level >= spdlog::level::err    ? "error"
                             : message.level == spdlog::level::warn ? "warning"
                                                                    : "info";
    if (listener) return listener(kind, {message.payload.data(), message.payload.size()});
    print(fmt::format("{}{}{}\n", kind == "info" ? "" : kind + ": ", speaker_, message.payload), std::string(status_));
  }
  void flush_() override {}

  void print(std::string_view lines, std::string_view status) {
    const std::string text = fmt::format("{}{}{}", status_.empty() ? "" : "\r\x1b[K", lines, status);
    std::fwrite(text.data(), 1, text.size(), stderr);
    status_ = status;
  }

  std::string status_;
  std::string speaker_;
};

const std::shared_ptr<Console>& console() {
  static const auto instance = std::make_shared<Console>();
  return instance;
}

}  // namespace

void start_console_log() { spdlog::set_default_logger(std::make_shared<spdlog::logger>(kLoggerName, console())); }

void divert_console(std::function<void(std::string_view kind, std::string_view text)> listener, int width) {
  console()->listener = std::move(listener);
  console()->listeners_width = width;
}

void keep_console_for_errors(std::string_view speaker) {
  console()->set_speaker(speaker);
  spdlog::set_level(spdlog::level::err);
}

int terminal_width() {
  if (spdlog::default_logger_raw()->name() != kLoggerName || !spdlog::should_log(spdlog::level::info)) return 0;
  if (console()->listener) return console()->listeners_width;
  const char* kind = std::getenv("TERM");
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || (kind != nullptr && std::string_view(kind) == "dumb")) return 0;
  return size.ws_col > 0 ? size.ws_col : 80;
}

void show_status(std::string_view line) {
  // One column is left free, so that the line never wraps.
  if (const int width = terminal_width(); width > 0) console()->set_status(line.substr(0, width - 1));
}

}  // namespace cognate
