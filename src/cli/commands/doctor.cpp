#include <ATen/Parallel.h>
#include <ATen/Version.h>
#include <spdlog/fmt/ranges.h>
#include <torch/version.h>

#include "base/files.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/process/console.h"
#include "base/text.h"
#include "base/version.h"
#include "cli/arguments.h"
#include "cli/command_line.h"
#include "cli/self_test.h"
#include "distributed/nccl.h"
#include "kernels/autocast.h"
#include "kernels/device.h"

namespace cognate::cli {
namespace {

struct DoctorArguments {
  std::string device;
  bool json = false;
};

/// Null for none.
Json cuda_version_or_null(int version) { return version > 0 ? Json(kernels::describe_cuda_version(version)) : Json(); }

Json describe_software_and_host() {
  const kernels::CudaVersions cuda = kernels::cuda_versions();
  const std::string nccl = distributed::nccl_version();
  return {{"version", version()},
          {"libtorch", TORCH_VERSION},
          {"cuda", cuda_version_or_null(cuda.runtime)},
          {"cudnn", cuda.has_cudnn},
          {"nccl", nccl.empty() ? Json() : Json(nccl)},
          {"driver_cuda", cuda_version_or_null(cuda.driver)},
          {"cpu", at::get_cpu_capability()},
          {"threads", at::get_num_threads()},
          {"free_memory_bytes", available_bytes()}};
}

Json describe_card(int index) {
  const kernels::Gpu gpu = kernels::open_gpu({at::kCUDA, static_cast<at::DeviceIndex>(index)});
  Json card{{"index", index},
            {"name", gpu.name},
            {"capability", fmt::format("{}.{}", gpu.capability / 10, gpu.capability % 10)},
            {"memory_bytes", gpu.total_bytes},
            {"free_memory_bytes", gpu.free_bytes}};
  for (const at::ScalarType type : kernels::gpu_precisions(gpu.capability)) {
    card["precisions"].push_back(kernels::precision_name(type));
  }
  return card;
}

Finding explain_missing_gpu(const char* status) {
  const auto finding = [&](std::string detail, std::string remedy) {
    return Finding{"GPU", status, std::move(detail), std::move(remedy)};
  };
  const kernels::CudaVersions cuda = kernels::cuda_versions();
  if (cuda.runtime == 0)
    return finding("this build has no CUDA", "build with `scripts/build --cuda` or `scripts/gpu-bundle`");
  if (cuda.driver == 0) {
    return finding("there is no NVIDIA driver",
                   "install one until `nvidia-smi` works; start a container with --gpus all");
  }
  if (cuda.driver / 1000 < cuda.runtime / 1000) {
    return finding(fmt::format("the driver runs CUDA {}, and this build needs {}",
                               kernels::describe_cuda_version(cuda.driver), cuda.runtime / 1000),
                   "update the driver, or use a build for an older CUDA, as `scripts/build --cuda` is for 12");
  }
  if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) {
    return finding(fmt::format("CUDA_VISIBLE_DEVICES is '{}', which leaves no card", printable(visible)),
                   "unset it, or name a card that `nvidia-smi` lists");
  }
  return finding("the driver finds no card", "check `nvidia-smi`; on a cluster, ask the scheduler for a GPU");
}

std::string for_people(const std::string& key, const Json& value) {
  if (key.ends_with("_bytes")) return describe_bytes(value.get<int64_t>());
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "none";
  if (value.is_array()) return fmt::to_string(fmt::join(value.get<std::vector<std::string>>(), ", "));
  return value.is_null() ? "none" : value.is_string() ? printable(value.get<std::string>()) : value.dump();
}

void print_facts(const Json& facts) {
  for (const auto& [key, value] : facts.items()) {
    std::string label = key.substr(0, key.rfind("_bytes"));
    std::ranges::replace(label, '_', ' ');
    fmt::print("{:14} {}\n", label, for_people(key, value));
  }
  fmt::print("\n");
}

void print_finding(const Finding& finding) {
  fmt::print("{:8} {:30} {}\n", finding.status, finding.name, finding.detail);
  if (!finding.remedy.empty()) fmt::print("{:8} remedy: {}\n", "", finding.remedy);
}

int doctor(const DoctorArguments& arguments) {
  const Json facts = describe_software_and_host();
  const int gpus = arguments.device == "cpu" ? 0 : kernels::gpu_count();
  std::vector<Finding> findings;
  if (arguments.device != "cpu" && gpus == 0) {
    findings.push_back(explain_missing_gpu(arguments.device == "cuda" ? Finding::kFailed : Finding::kSkipped));
  }
  if (arguments.device != "cuda" || gpus > 0) {
    run_self_test(gpus > 0, [&](const Finding& finding) {
      findings.push_back(finding);
      show_status(fmt::format("{}: {}", finding.name, finding.status));
    });
    show_status("");
  }
  // After the runs, since a card may admit only one process at a time.
  Json cards = Json::array();
  for (int index = 0; index < gpus; ++index) {
    try {
      cards.push_back(describe_card(index));
    } catch (const c10::Error& error) {
      findings.push_back({fmt::format("GPU {}", index), Finding::kFailed,
                          printable(error.what_without_backtrace(), 300),
                          "check it with `nvidia-smi`, or leave it out of CUDA_VISIBLE_DEVICES"});
    }
  }

  const bool ok = std::ranges::count(findings, Finding::kFailed, &Finding::status) == 0;
  if (arguments.json) {
    Json all = facts;
    all.update({{"gpus", cards}, {"device", gpus > 0 || arguments.device == "cuda" ? "cuda" : "cpu"}, {"ok", ok}});
    for (const auto& [name, status, detail, remedy] : findings) {
      all["checks"].push_back(
          {{"name", name}, {"status", status}, {"detail", detail}, {"remedy", remedy.empty() ? Json() : Json(remedy)}});
    }
    fmt::print("{}", to_text(all));
  } else {
    print_facts(facts);
    std::ranges::for_each(cards, print_facts);
    std::ranges::for_each(findings, print_finding);
  }
  return ok ? 0 : 1;
}

}  // namespace

void declare_doctor(CommandLine& line) {
  const auto [command, arguments] =
      line.add("doctor", doctor, "Describe this build and machine, and check that they train as they should");
  declare_device(*command, arguments->device);
  command->add_flag("--json", arguments->json, "Print one JSON object");
}

}  // namespace cognate::cli
