#include "gpu/runtime/runtime.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/thread_pool.hpp"
#include "gpu/device/counters.hpp"
#include "gpu/device/gpu_scope.hpp"
#include "gpu/device/link_speed.hpp"
#include "gpu/runtime/known_host_memory.hpp"

namespace fftlift::gpu {
namespace {

// What CUDA's start takes from the process, with room to spare.
constexpr Index kCudaAddressSpace = 64 * kGiB;
constexpr Index kCudaHostMemory = 512 * kMiB;

constexpr double kIdleSeconds = 1;
// Longer, since some programs call fftw_cleanup after every step.
constexpr double kIdleSecondsAfterCleanup = 10;

constinit std::atomic<Runtime*> told_of_forks{nullptr};

}  // namespace

Runtime::Runtime(Platform platform) : platform_(std::move(platform)) {
  static constexpr ForkActions actions{.before =
                                           [] {
                                             Runtime* self = told_of_forks;
                                             if (self && self->backend_) self->pins_->before_fork();
                                           },
                                       .in_child =
                                           [] {
                                             if (Runtime* self = told_of_forks)
                                               self->users_.leave(), self->warming_up = 0;
                                           }};
  told_of_forks = this;
  on_fork(ForkListener::gpu_runtime, actions);
}

Runtime::~Runtime() {
  told_of_forks = nullptr;
  known_host_memory.forget();
}

Backend* Runtime::backend() {
  if (Backend* loaded = backend_) return loaded;
  const GpuScope scope;
  // The loader takes a lock of its own, which a thread that wants ours may hold.
  if (const std::lock_guard lock(mutex_); failure_) return backend_;
  Gpu absence{.present = platform_.has_driver};
  Backend* loaded = platform_.load_backend(absence.obstacle);
  const std::lock_guard lock(mutex_);
  if (!loaded) failure_ = absence;
  if (loaded && !pins_) {
    pins_.emplace(*loaded,
                  PinCache::Settings{platform_.pinned_memory, platform_.can_watch_unmaps,
                                     platform_.program_has_cuda_code, [] { known_host_memory.distrust_mappings(); }});
  }
  return backend_ = loaded;
}

void Runtime::start_driver() {
  const GpuScope scope;
  if (!backend()) return;
  const std::lock_guard lock(mutex_);
  if (failure_ || device_count_ > 0) return;
  const StartingCuda starting;
  if (const Fault fault = backend()->start(device_count_)) {
    failure_ = {.obstacle = fault, .present = true};
  } else if (device_count_ == 0) {
    failure_ = {.obstacle = "CUDA finds no GPU; check CUDA_VISIBLE_DEVICES and nvidia-smi"};
  }
}

const Gpu& Runtime::open(std::optional<int> ordinal) {
  const GpuScope scope;
  start_driver();
  const std::lock_guard lock(mutex_);
  if (failure_) return *failure_;
  const auto known = gpus_.find(ordinal);
  return known != gpus_.end() ? known->second : gpus_.emplace(ordinal, try_to_open(ordinal)).first->second;
}

Gpu Runtime::try_to_open(std::optional<int> wanted) {
  const int ordinal = wanted.value_or(gpu_of_rank(rank_info(), device_count_));
  if (ordinal >= device_count_)
    return {{}, formatted("there is no GPU {}: they are numbered 0 to {}", ordinal, device_count_ - 1), true};
  const StartingCuda starting;
  // The other ranks run the same program as this one.
  const bool may_lock_out = rank_info().ranks_on_node == 1 || !platform_.program_has_cuda_code();
  Device* device = nullptr;
  if (const Fault fault = backend()->open(ordinal, may_lock_out, device)) return {{}, fault, true};
  Traits traits = platform_.traits;
  traits.link_bytes_per_second =
      nominal_link_speed(pci_directory(device->info().pci_address)).value_or(traits.link_bytes_per_second);
  traits.double_slowdown = device->info().double_slowdown;
  if (!opened_) own_gpu_ = name_of(wanted);
  opened_ = true;
  return {context_of(*device, traits.sharing_ranks), {}, true, traits};
}

Context Runtime::adopt(Device& programs_context) {
  const GpuScope scope;
  const std::lock_guard lock(mutex_);
  return context_of(programs_context, 1);
}

Context Runtime::context_of(Device& device, int sharing_ranks) {
  housekeeper_.start([this](double idle_seconds) { tidy(idle_seconds); });
  // Some is left for the program itself, for contexts and for cuFFT's kernels.
  const Index budget = platform_.gpu_memory.value_or(device.info().memory / 4 * 3 / sharing_ranks);
  return {&device, &pools_.try_emplace(device.info().pci_address, budget).first->second};
}

std::string Runtime::name_of(std::optional<int> ordinal) const {
  if (platform_.gpus.empty()) return "";
  const auto visible = static_cast<int>(platform_.gpus.size());
  return platform_.gpus[ordinal.value_or(gpu_of_rank(rank_info(), visible)) % visible];
}

const char* Runtime::harm_to_program(bool gpu_was_named) {
  if (platform_.driver_is_loaded() && backend() && backend()->is_started()) return nullptr;
  if (address_space_limit().value_or(host_memory() + kCudaAddressSpace) < host_memory() + kCudaAddressSpace)
    return "CUDA would take much of the address space that `ulimit -v` allows";
  if (host_memory() / rank_info().ranks_on_node - resident_memory() < kCudaHostMemory)
    return "the job has too little memory left for CUDA";
  // If we started CUDA first, the program's forked workers could not, and a later CUDA_VISIBLE_DEVICES would be
  // ignored.
  if (!gpu_was_named && platform_.program_has_cuda_code())
    return "the program has CUDA code of its own, and has not started CUDA; set FFTLIFT_DEVICE if fftlift may";
  return nullptr;
}

Runtime::Admission Runtime::admit(std::optional<int> ordinal, int most_others) {
  if (opened_) return {};
  if (const char* harm = harm_to_program(ordinal.has_value())) return {harm};
  // A job's ranks are in the estimate already, and must not depend on which of them comes first.
  if (platform_.traits.sharing_ranks > 1) return {};
  const std::string gpu = name_of(ordinal);
  const bool crowded = users_.join(gpu) > most_others;
  if (crowded || !users_.begin_start(gpu)) {
    users_.leave();
    return {crowded ? "other processes keep the GPU busy" : "another process is starting on the GPU", {}, crowded};
  }
  return {nullptr, {this, [](Runtime* self) { self->opened_ ? self->users_.end_start() : self->users_.leave(); }}};
}

bool Runtime::program_may_use_cuda() const {
  return platform_.program_has_cuda_code() || (backend_ && loaded_backend()->program_uses_cuda());
}

// With neither a watch nor an owner, a pin on an array that is only read lasts until the next page fault.
bool Runtime::expects_kept_pins(const void* input, bool in_place) const {
  return platform_.pinned_memory > 0 &&
         (in_place || (platform_.can_watch_unmaps && !platform_.program_has_cuda_code()) ||
          owner_of({address_of(input), address_of(input) + 1}));
}

int Runtime::planned_spare_cores() const {
  return has_parallel_loop() ? 0 : std::max(platform_.cores / thread_team().size - 1, 0);
}

// Ranks have divided the cores already.
int Runtime::spare_cores() const {
  return planned_spare_cores() / (rank_info().ranks_on_node > 1 ? 1 : 1 + users_.ahead());
}

void Runtime::note_use() {
  housekeeper_.note_use();
  if (release_wanted_.load(std::memory_order_relaxed)) release_wanted_ = false;
  if (opened_ && !users_.has_joined()) users_.join(own_gpu_);
}

void Runtime::tidy(double idle_seconds) {
  if (idle_seconds < kIdleSeconds) return;
  users_.leave();
  if (idle_seconds >= kIdleSecondsAfterCleanup && release_wanted_.exchange(false)) return release_memory();
  free_large_memory();
}

void Runtime::free_large_memory() noexcept {
  if (counters.device_bytes_held <= kLargeDeviceBytes) return;
  try {
    const GpuScope scope;
    const std::lock_guard lock(mutex_);
    for (auto& [address, pool] : pools_) pool.free_large_idle_memory();
  } catch (const Closed&) {
    // The memory goes with the process.
  }
}

void Runtime::release_memory() {
  if (!backend_) return;
  const GpuScope scope;
  pins_->drop_idle();
  const std::lock_guard lock(mutex_);
  for (auto& [address, pool] : pools_) pool.destroy_idle();
}

}  // namespace fftlift::gpu
