#include "distributed/launcher.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <map>
#include <system_error>

#include "base/process/child_process.h"
#include "base/process/console.h"
#include "distributed/sockets.h"

namespace cognate::distributed {
namespace {

std::vector<std::string> environment_of(int rank, int ranks, const Listener& listener) {
  const std::map<std::string, std::string> own{
      {"RANK", std::to_string(rank)},
      {"LOCAL_RANK", std::to_string(rank)},
      {"WORLD_SIZE", std::to_string(ranks)},
      {"MASTER_ADDR", "127.0.0.1"},
      {"MASTER_PORT", std::to_string(listener.port)},
      {"COGNATE_STORE_SOCKET", std::to_string(listener.socket)},
      {"TORCHELASTIC_USE_AGENT_STORE", "False"},
      {"GLOO_SOCKET_IFNAME", "lo"},
      {"NCCL_SOCKET_IFNAME", "lo"},
  };
  std::vector<std::string> all;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!own.contains(std::string(*entry, std::strcspn(*entry, "=")))) all.emplace_back(*entry);
  }
  for (const auto& [name, value] : own) all.push_back(fmt::format("{}={}", name, value));
  return all;
}

/// A fresh program, since neither CUDA nor OpenMP survives a fork.
pid_t start_rank(std::vector<std::string> words, int rank, int ranks, const Listener& listener, const sigset_t& mask) {
  words.insert(words.begin(), std::filesystem::read_symlink("/proc/self/exe").string());
  std::vector<std::string> variables = environment_of(rank, ranks, listener);
  const std::vector<char*> arguments = as_c_list(words);
  const std::vector<char*> environment = as_c_list(variables);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a rank");
  if (child > 0) return child;
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) _exit(1);
  if (rank == 0) fcntl(listener.socket, F_SETFD, 0);
  sigprocmask(SIG_SETMASK, &mask, nullptr);
  execve(arguments[0], arguments.data(), environment.data());
  _exit(1);
}

}  // namespace

int launch(const std::vector<std::string>& arguments, int ranks) {
  sigset_t awaited;
  sigset_t before;
  sigemptyset(&awaited);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGCHLD}) sigaddset(&awaited, signal);
  std::signal(SIGCHLD, SIG_DFL);  // if it were ignored, there would be no status to wait for
  pthread_sigmask(SIG_BLOCK, &awaited, &before);

  const Listener listener = listen_on_loopback("127.0.0.1", 0);
  std::map<pid_t, int> running;
  for (int rank = 0; rank < ranks; ++rank) running[start_rank(arguments, rank, ranks, listener, before)] = rank;
  close(listener.socket);

  const auto tell_all = [&](int signal) {
    for (const auto& entry : running) kill(entry.first, signal);
  };
  int result = 0;
  while (!running.empty()) {
    // With a time limit, since a thread of some library may take the SIGCHLD.
    const timespec pause{0, 200'000'000};
    if (const int signal = sigtimedwait(&awaited, nullptr, &pause); signal > 0 && signal != SIGCHLD) tell_all(signal);
    int status = 0;
    for (pid_t child = 0; (child = waitpid(-1, &status, WNOHANG)) > 0;) {
      const auto ended = running.extract(child);
      if (ended.empty() || status == 0 || result != 0) continue;
      result = WIFEXITED(status) ? WEXITSTATUS(status) : 1;
      tell_all(SIGKILL);
      if (WIFEXITED(status)) continue;                     // it has said why
      if (terminal_width() > 0) std::fputc('\n', stderr);  // below rank 0's bar
      spdlog::error("rank {} was ended by signal {} ({}), so the job stops; `cognate resume` continues it",
                    ended.mapped(), WTERMSIG(status), strsignal(WTERMSIG(status)));
    }
  }
  return result;
}

}  // namespace cognate::distributed
