// What is known of the machine's GPUs without loading CUDA. Tests make up their own.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/machine.hpp"
#include "gpu/device/device.hpp"

namespace fftlift::gpu {

// What the planner weighs. The defaults are a current data-centre GPU that nobody shares.
struct Traits {
  double link_bytes_per_second = 53e9;
  int double_slowdown = 2;
  int sharing_ranks = 1;
};

struct Platform {
  std::function<Backend*(std::string& obstacle)> load_backend = {};
  std::function<bool()> program_has_cuda_code = [] { return false; };
  std::function<bool()> driver_is_loaded = [] { return false; };
  bool has_driver = true;
  std::vector<std::string> gpus = {};  // those that this process can see, by names that all processes agree on
  std::string model = {};
  Traits traits = {};
  bool can_watch_unmaps = true;
  std::optional<Index> gpu_memory = {};  // for each GPU; by default a share of it
  Index pinned_memory = 0;
  int cores = 1;
};

Platform this_platform();

// Which of the node's GPUs a value of CUDA_VISIBLE_DEVICES leaves. CUDA stops at the first entry that names none.
std::vector<std::string> visible_gpus(const std::vector<std::string>& all, const char* setting);

// How many of the node's ranks use each GPU, of which this process sees `visible`.
int ranks_per_gpu(Index visible);

// Which of them a rank takes. Neighbouring ranks hold neighbouring rows of a distributed array, so they take the same.
int gpu_of_rank(const RankInfo& rank, int visible);

// In loader.cpp.
Backend* load_backend(std::string& obstacle);

}  // namespace fftlift::gpu
