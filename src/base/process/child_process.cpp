#include "base/process/child_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <system_error>
#include <thread>
#include <utility>
#include "base/text.h"

namespace cognate {

std::vector<char*> as_c_list(std::vector<std::string>& words) {
  std::vector<char*> list;
  list.reserve(words.size() + 1);
  for (std::string& word : words) list.push_back(word.data());
  list.push_back(nullptr);
  return list;
}

std::optional<int> run_self(std::vector<std::string> arguments, const std::filesystem::path& log,
                            std::chrono::steady_clock::time_point deadline) {
  arguments.insert(arguments.begin(), std::filesystem::read_symlink("/proc/self/exe").string());
  std::signal(SIGCHLD, SIG_DFL);  // if it were ignored, there would be no status to wait for
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0].c_str(), &actions, nullptr, as_c_list(arguments).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start " + arguments[0]);

  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() >= deadline) {
      kill(child, SIGKILL);  // and not waited for, since one that hangs in a driver may never end
      return std::nullopt;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return status;
}

ProgramOutput::ProgramOutput(std::vector<std::string> command, std::vector<std::string> variables)
    : errors_(open_nameless_file({})) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name(*entry, std::string_view(*entry).find('=') + 1);
    if (std::ranges::none_of(variables, [&](const std::string& own) { return own.starts_with(name); }))
      variables.emplace_back(*entry);
  }
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  output_ = ends[0];
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors_.descriptor_, STDERR_FILENO);
  const int error = posix_spawnp(&child_, command[0].c_str(), &actions, nullptr, as_c_list(command).data(),
                                 as_c_list(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error == 0) return;
  child_ = 0;
  failure_ = "it cannot be started: " + std::generic_category().message(error);
}

ProgramOutput::~ProgramOutput() {
  close(output_);
  if (child_ != 0 && kill(child_, SIGKILL) == 0) waitpid(child_, nullptr, 0);
}

std::string ProgramOutput::path() const { return "/proc/self/fd/" + std::to_string(output_); }

std::string ProgramOutput::finish() {
  constexpr uint64_t kShownBytes = 300;
  int status = 0;
  if (child_ != 0) waitpid(std::exchange(child_, 0), &status, 0);
  if (status == 0) return failure_;
  std::string message(std::min(errors_.size(), kShownBytes), ' ');
  errors_.read_at(0, message.data(), message.size());
  return message.empty() ? "it was ended" : printable(message.substr(0, message.find('\n')), kShownBytes);
}

}  // namespace cognate
