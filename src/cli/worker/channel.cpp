#include "cli/worker/channel.h"

#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <mutex>
#include <thread>

namespace cognate::cli::channel {
namespace {

bool write_all(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(STDIN_FILENO, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
  return true;
}

bool restore_bytes(int /*depth*/, Json::parse_event_t event, Json& value) {
  if (event != Json::parse_event_t::object_end || !value.contains("$bytes")) return true;
  const auto bytes = value["$bytes"].get<std::vector<uint8_t>>();
  value = std::string(bytes.begin(), bytes.end());
  return true;
}

}  // namespace

std::optional<Json> receive() {
  static char* line = nullptr;
  static size_t room = 0;
  const ssize_t size = ::getline(&line, &room, stdin);
  if (size <= 0 || line[size - 1] != '\n') return std::nullopt;
  return Json::parse(line, line + size, restore_bytes);
}

bool send(Json message, std::string_view bytes) {
  static std::mutex mutex;
  if (!bytes.empty()) message["bytes"] = bytes.size();
  const std::scoped_lock lock(mutex);
  return write_all(to_text(message, -1)) && write_all(bytes);
}

void stop_when_closed() {
  std::signal(SIGTERM, SIG_DFL);
  // The thread takes no signal, since the launcher of ranks waits for them on its own thread.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  std::thread([] {
    pollfd socket{STDIN_FILENO, POLLRDHUP, 0};
    while (poll(&socket, 1, -1) <= 0) continue;
    kill(getpid(), SIGTERM);
  }).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace cognate::cli::channel
