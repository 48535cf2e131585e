// Preloaded into a program, it stops that before `main`, and forks it for each request on standard input. That spares a
// test the quarter of a second in which LibTorch registers its operators. warm_start.py is the other end.

#include <dlfcn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <vector>

namespace {

using Main = int (*)(int, char**, char**);
using Descriptors = std::array<int, 3>;

Main real_main = nullptr;

/// Strings that each end with a zero: the seconds allowed, the folder, the number of arguments, those, and the
/// environment. Empty once the other end has closed.
std::vector<char*> receive(Descriptors& standard) {
  static std::array<char, 1 << 18> text;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(Descriptors))> control{};
  iovec part{text.data(), text.size()};
  msghdr message{};
  message.msg_iov = &part;
  message.msg_iovlen = 1;
  message.msg_control = control.data();
  message.msg_controllen = control.size();
  const ssize_t size = recvmsg(STDIN_FILENO, &message, 0);
  if (size <= 0) return {};
  std::memcpy(standard.data(), CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof standard);
  std::vector<char*> strings;
  for (char* next = text.data(); next < text.data() + size; next += std::strlen(next) + 1) strings.push_back(next);
  return strings;
}

[[noreturn]] void run_request(const std::vector<char*>& strings, const Descriptors& standard) {
  for (int i = 0; i < std::ssize(standard); ++i) {
    dup2(standard[i], i);
    close(standard[i]);
  }
  alarm(std::strtoul(strings[0], nullptr, 10));
  if (chdir(strings[1]) != 0) std::abort();
  const auto count = static_cast<int>(std::strtol(strings[2], nullptr, 10));
  const auto first = strings.begin() + 3;
  clearenv();
  for (auto variable = first + count; variable != strings.end(); ++variable) putenv(*variable);
  std::vector<char*> arguments(first, first + count);
  arguments.push_back(nullptr);
  std::exit(real_main(count, arguments.data(), environ));
}

/// Answers each request with its wait status.
int serve(int /*count*/, char** /*arguments*/, char** /*environment*/) {
  while (true) {
    Descriptors standard{};
    const std::vector<char*> request = receive(standard);
    if (request.empty()) _exit(0);
    const pid_t child = fork();
    if (child == 0) run_request(request, standard);
    for (const int descriptor : standard) close(descriptor);
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0 || send(STDIN_FILENO, &status, sizeof status, 0) < 0) _exit(1);
  }
}

}  // namespace

// NOLINTNEXTLINE(clang-diagnostic-reserved-identifier,readability-identifier-naming): it stands in for the C library's
extern "C" int __libc_start_main(Main main, int count, char** arguments, void* init, void* fini, void* loader_fini,
                                 void* stack_end) {
  real_main = main;
  const auto start = reinterpret_cast<decltype(&__libc_start_main)>(dlsym(RTLD_NEXT, "__libc_start_main"));
  return start(serve, count, arguments, init, fini, loader_fini, stack_end);
}
