#include "distributed/placement.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/error.h"
#include "base/text.h"

namespace cognate::distributed {
namespace {

struct LauncherNames {
  const char* rank;
  const char* ranks;
  const char* local_rank;
  const char* local_ranks;
};

/// The innermost launcher comes first: torchrun may run under srun, and mpirun inside an allocation.
constexpr std::array kLaunchers{
    LauncherNames{"RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE"},
    LauncherNames{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK",
                  "OMPI_COMM_WORLD_LOCAL_SIZE"},
    LauncherNames{"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    LauncherNames{"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", ""},
    LauncherNames{"SLURM_PROCID", "SLURM_NTASKS", "SLURM_LOCALID", ""},
};

/// "gpu07" from "gpu[07-09,12],cpu1".
std::string first_slurm_host(std::string_view list) {
  std::string host;
  while (!list.empty() && list.front() != ',') {
    const size_t close = list.front() == '[' ? std::min(list.find(']'), list.size() - 1) : 0;
    host += close == 0 ? list.substr(0, 1) : list.substr(1, list.find_first_of("-,]") - 1);
    list.remove_prefix(close + 1);
  }
  return host;
}

}  // namespace

Placement read_placement(const Environment& environment) {
  const auto text = [&](const char* name) -> std::string_view {
    const char* value = environment(name);
    return value == nullptr ? "" : value;
  };
  const auto number = [&](const char* name, int least, int most) -> std::optional<int> {
    const std::string_view value = text(name);
    if (value.empty()) return std::nullopt;
    int parsed = 0;
    const auto [end, error] = std::from_chars(value.begin(), value.end(), parsed);
    if (error == std::errc() && end == value.end() && parsed >= least && parsed <= most) return parsed;
    throw InputError("the environment variable {} is {}; it takes a whole number from {} to {}", name,
                     printable(value, 40), least, most);
  };
  // A Slurm batch script has a rank and a count too, though only srun starts that many.
  const bool in_batch_script = !text("SLURM_JOB_NODELIST").empty() && text("SLURM_STEP_ID").empty() &&
                               text("SLURM_STEP_NUM_TASKS").empty() && !text("SLURM_SUBMIT_DIR").empty();
  const auto* names = std::ranges::find_if(kLaunchers, [&](const LauncherNames& one) {
    return !text(one.rank).empty() && !text(one.ranks).empty() &&
           !(in_batch_script && std::string_view(one.rank) == "SLURM_PROCID");
  });
  if (names == kLaunchers.end()) return {};

  Placement placement;
  placement.ranks = *number(names->ranks, 1, 1 << 16);
  placement.rank = *number(names->rank, 0, placement.ranks - 1);
  placement.local_rank =
      number(names->local_rank, 0, INT32_MAX).value_or(number("SLURM_LOCALID", 0, INT32_MAX).value_or(placement.rank));
  const std::string_view hosts =
      text(text("SLURM_STEP_NODELIST").empty() ? "SLURM_JOB_NODELIST" : "SLURM_STEP_NODELIST");
  const bool one_host = placement.ranks == 1 || text(names->local_ranks) == text(names->ranks) ||
                        (!hosts.empty() && hosts.find_first_of("[,") == std::string_view::npos);
  if (!text("MASTER_ADDR").empty()) {
    placement.address = text("MASTER_ADDR");
  } else if (!one_host && !hosts.empty()) {
    placement.address = first_slurm_host(hosts);
  } else if (!one_host) {
    throw InputError("{} is {}, but MASTER_ADDR is not set; set it to the host of rank 0, on every rank", names->ranks,
                     placement.ranks);
  }
  // Slurm jobs that share a host get different ports.
  placement.port += number("SLURM_JOB_ID", 0, INT32_MAX).value_or(0) % 3000;
  placement.port = number("MASTER_PORT", 1, 65535).value_or(placement.port);
  placement.launcher_hosts_store = text("TORCHELASTIC_USE_AGENT_STORE") == "True";
  placement.listening_socket = number("COGNATE_STORE_SOCKET", 0, INT32_MAX);
  if (const auto restarts = text("TORCHELASTIC_RESTART_COUNT"); !restarts.empty()) placement.attempt = restarts;
  return placement;
}

}  // namespace cognate::distributed
