#include "gpu/runtime/platform.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "base/machine.hpp"
#include "base/options.hpp"
#include "base/text.hpp"
#include "gpu/device/link_speed.hpp"
#include "gpu/pinning/unmap_watch.hpp"
#include "gpu/runtime/loaded_libraries.hpp"

namespace fftlift::gpu {
namespace {

// A scheduler that confines a job to some of the node's GPUs denies it the others' device files.
std::vector<std::string> permitted_gpus() {
  constexpr int most_gpus = 32;
  std::vector<std::string> found;
  for (int minor = 0; minor < most_gpus; ++minor) {
    if (access(formatted("/dev/nvidia{}", minor).c_str(), R_OK | W_OK) == 0) found.push_back(std::to_string(minor));
  }
  return found;
}

// A node's GPUs are taken to be alike.
void describe_first_gpu(Platform& platform) {
  std::error_code none;
  const std::filesystem::directory_iterator listed("/proc/driver/nvidia/gpus", none);
  if (listed == std::filesystem::directory_iterator()) return;
  const auto directory = pci_directory(listed->path().filename());
  std::ifstream(directory / "device") >> platform.model;
  platform.traits.link_bytes_per_second = nominal_link_speed(directory).value_or(Traits{}.link_bytes_per_second);
}

}  // namespace

std::vector<std::string> visible_gpus(const std::vector<std::string>& all, const char* setting) {
  if (!setting || all.empty()) return all;
  std::vector<std::string> visible;
  for (const std::string_view untrimmed : split(setting, ',')) {
    const std::string_view entry = trimmed(untrimmed);
    const auto number = parse_integer(entry);
    if (entry.starts_with("GPU-") || entry.starts_with("MIG-")) {
      visible.emplace_back(entry);
    } else if (number && *number >= 0 && *number < std::ssize(all)) {
      visible.push_back(all[*number]);
    } else {
      break;
    }
  }
  return visible;
}

// Slurm may show each rank only its own GPU, but says how many the job has. A rank that sees one GPU and is told
// nothing must assume that the others see the same one.
int ranks_per_gpu(Index visible) {
  const char* given = std::getenv("SLURM_GPUS_ON_NODE");
  const Index gpus = std::clamp<Index>(parse_integer(given ? given : "").value_or(1), 1, rank_info().ranks_on_node);
  return static_cast<int>(ceil_div(rank_info().ranks_on_node, std::max(gpus, visible)));
}

int gpu_of_rank(const RankInfo& rank, int visible) {
  return rank.local_rank * visible / std::max(rank.ranks_on_node, visible) % visible;
}

Platform this_platform() {
  const bool under_windows = access("/usr/lib/wsl/lib/libcuda.so.1", F_OK) == 0;
  Platform platform{.load_backend = load_backend,
                    .program_has_cuda_code = program_has_cuda_code,
                    .driver_is_loaded = driver_is_loaded,
                    .has_driver = under_windows || access("/dev/nvidiactl", F_OK) == 0,
                    .gpu_memory = options().gpu_memory};
  if (!platform.has_driver) return platform;
  platform.gpus = visible_gpus(under_windows ? std::vector<std::string>{"0"} : permitted_gpus(),
                               std::getenv("CUDA_VISIBLE_DEVICES"));
  describe_first_gpu(platform);
  platform.traits.sharing_ranks = ranks_per_gpu(std::ssize(platform.gpus));
  platform.can_watch_unmaps = UnmapWatch::is_supported();
  platform.pinned_memory = options().pinned_memory.value_or(host_memory() / 2 / rank_info().ranks_on_node);
  platform.cores = own_cores();
  return platform;
}

}  // namespace fftlift::gpu
