// The process that does the Python module's work. People do not start it, so the help leaves it out.

#include "api/arguments.h"
#include "base/process/console.h"
#include "cli/command_line.h"
#include "cli/run_program.h"
#include "cli/worker/channel.h"
#include "cli/worker/jobs.h"
#include "distributed/placement.h"
#include "formats/stored_tensors.h"

namespace cognate::cli {
namespace {

struct WorkerArguments {
  std::string request;  // a file, for the ranks that a worker has started
};

/// Gives the exit status of `work`, or of the error that it sends.
int sending_errors(const std::function<int()>& work) {
  const auto send = [](const char* kind, const char* message, int status) {
    channel::send({{"error", kind}, {"text", message}});
    return status;
  };
  try {
    return work();
  } catch (const ConfigError& error) {
    return send("config", error.what(), kBadInput);
  } catch (const InputError& error) {
    return send("input", error.what(), kBadInput);
  } catch (const c10::Error& error) {
    return send("failure", error.what_without_backtrace(), kFailure);
  } catch (const std::exception& error) {
    return send("failure", error.what(), kFailure);
  }
}

int answer(const Request& request, std::optional<ServedEncoder>& encoder) {
  const std::string job = request.get("job");
  if (job == "load") {
    channel::send({{"result", encoder.emplace(api::open_model(request.model()), request.compute()).describe()}});
  } else if (job == "embed" && encoder) {
    const at::Tensor vectors = encoder->embed(request);
    channel::send({{"result", vectors.size(1)}}, formats::raw_bytes(vectors));
  } else {
    channel::send({{"result", do_job(request)}});
  }
  return 0;
}

int train_and_speak(const Request& request) {
  return sending_errors([&] { return train_for_python(request, /*speaks=*/true); });
}

void send_console(const Request& request) {
  divert_console([](std::string_view kind, std::string_view text) { channel::send({{"log", kind}, {"text", text}}); },
                 request.get<int>("screen_width"));
}

/// All ranks share the socket, so only the first uses it.
int work_as_rank(const std::string& file) {
  const Request request(Json::from_cbor(read_file(file, UINT32_MAX)));
  if (distributed::read_placement().rank > 0) return train_for_python(request, /*speaks=*/false);
  send_console(request);
  return train_and_speak(request);
}

int worker(const WorkerArguments& arguments) {
  if (!arguments.request.empty()) return work_as_rank(arguments.request);
  if (!fs::is_socket("/proc/self/fd/0"))
    throw InputError("the Python module starts this command; see `cognate --help`");
  channel::stop_when_closed();
  std::optional<ServedEncoder> encoder;
  while (std::optional<Json> message = channel::receive()) {
    const Request request(std::move(*message));
    send_console(request);
    if (request.get("job") == "train") return train_and_speak(request);
    sending_errors([&] { return answer(request, encoder); });
  }
  return 0;
}

}  // namespace

void declare_worker(CommandLine& line) {
  const auto [command, arguments] = line.add("worker", worker, "Do the Python module's work");
  command->group("")->add_option("REQUEST", arguments->request);
}

}  // namespace cognate::cli
