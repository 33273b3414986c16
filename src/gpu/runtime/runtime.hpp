// The process's GPUs. Nothing of CUDA is loaded before it is needed, nor started before a GPU is opened.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "gpu/execute/workspace_pool.hpp"
#include "gpu/pinning/pin_cache.hpp"
#include "gpu/runtime/gpu_users.hpp"
#include "gpu/runtime/housekeeper.hpp"
#include "gpu/runtime/platform.hpp"

namespace fftlift::gpu {

// A CUDA context, and the workspaces of its GPU.
struct Context {
  Device* device = nullptr;
  WorkspacePool* pool = nullptr;
};

struct Gpu {
  Context context = {};       // empty if it cannot be used
  std::string obstacle = {};  // then why
  bool present = false;       // whether the machine has a GPU all the same
  Traits traits = {};
};

class Runtime {
 public:
  explicit Runtime(Platform platform);
  ~Runtime();

  const Platform& platform() const { return platform_; }
  std::string name_of(std::optional<int> ordinal) const;  // of the GPU that `open` would give; empty if there is none

  // These throw Closed.
  Backend* backend();                           // loads it; null if that fails
  void start_driver();                          // the first half of open, for a caller that may not want the second
  const Gpu& open(std::optional<int> ordinal);  // with no ordinal, the one that gpu_of_rank deals
  Context adopt(Device& programs_context);
  void release_memory();

  Backend* loaded_backend() const { return backend_; }
  PinCache& pins() { return *pins_; }  // once there is a back end

  // Whether a start that nobody asked for may go ahead: it must harm neither the program nor the GPU's other users, of
  // whom at most `most_others` leave it worth having. The others wait for their turn while `turn` lives.
  struct Admission {
    const char* obstacle = nullptr;
    std::shared_ptr<void> turn = {};
    bool crowded = false;  // the obstacle is the GPU's other users
  };
  Admission admit(std::optional<int> ordinal, int most_others);

  bool program_may_use_cuda() const;
  bool expects_kept_pins(const void* input, bool in_place) const;

  // For the calling thread's copies: by the facts of the job, and also by the other processes on the GPU now.
  int planned_spare_cores() const;
  int spare_cores() const;

  void note_use();
  void free_large_memory() noexcept;
  void release_memory_when_idle() { release_wanted_ = true; }

  // While this is not 0, a thread of ours may hold the driver's locks for a long time.
  std::atomic<int> warming_up{0};
  std::atomic<bool> fallback_announced{false};

 private:
  const char* harm_to_program(bool gpu_was_named);
  Gpu try_to_open(std::optional<int> wanted);
  Context context_of(Device& device, int sharing_ranks);
  void tidy(double idle_seconds);

  Platform platform_;
  std::mutex mutex_;
  std::atomic<Backend*> backend_{nullptr};
  std::optional<Gpu> failure_;  // to load the back end or start the driver, which holds for every GPU
  int device_count_ = 0;
  std::map<std::optional<int>, Gpu> gpus_;
  std::map<std::string, WorkspacePool> pools_;  // by PCI address
  std::optional<PinCache> pins_;
  std::atomic<bool> opened_{false};
  std::string own_gpu_;  // the first that was opened
  GpuUsers users_;
  std::atomic<bool> release_wanted_{false};
  Housekeeper housekeeper_;
};

}  // namespace fftlift::gpu
